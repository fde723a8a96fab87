"""Stands in for the visible tests, which `mle-course release` puts here in the released folder.

Beside the source notebook and during grading, the hidden test tries the public examples itself.
"""


def selfcheck(name: str | None = None) -> None:
    """Do nothing."""
