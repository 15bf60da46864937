"""The paper's exclusion rule, shared by assignment and analysis."""


def is_idle(do_nothing_steps: int, steps: int) -> bool:
    """Whether "Do nothing" was chosen on more than 90% of a person's steps."""
    return 10 * do_nothing_steps > 9 * steps
