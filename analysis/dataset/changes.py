"""What each logged change concerns. Only some of them change the study itself."""

KINDS = ("study", "inclusion", "privacy", "blinding", "backup")

_NOT_OF_THE_STUDY = {
    "include": "inclusion",
    "exclude": "inclusion",
    "undo decision": "inclusion",
    "erase": "privacy",
    "purge": "privacy",
    "unblind": "blinding",
    "resume link": "blinding",
    "blind sheet": "blinding",
}


def kind_of(action: str, wave: str) -> str:
    """A condition is restored in one wave, and a backup in all of them.

    >>> kind_of("restore", "main"), kind_of("restore", ""), kind_of("erase", "main")
    ('study', 'backup', 'privacy')
    """
    if action == "restore" and not wave:
        return "backup"
    return _NOT_OF_THE_STUDY.get(action, "study")
