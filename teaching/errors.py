"""The one error that is a user's to fix."""


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and is shown as it is."""
