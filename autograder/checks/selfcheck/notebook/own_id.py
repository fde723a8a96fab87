"""Whether the numbers on a student's screen are those that the grader will use."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from ..seeding import drawn_for, plain_id


def id_fault(namespace: Mapping[str, Any]) -> str:
    """What is amiss with `my_id`, in a notebook that has own numbers. Empty if nothing is."""
    if not (drawn_for or "my_id" in namespace) or not _has_own_numbers():
        return ""
    my_id = plain_id(namespace.get("my_id"))
    if not my_id:
        return 'Your id is blank. Type it between the quotes of `my_id = ""`, and run all cells.'
    if others := set(drawn_for.values()) - {my_id}:
        return (
            f"Some of the numbers above are for the id `{min(others)}`, and yours is now "
            f"`{my_id}`. Run all cells again, and answer for the numbers that they then show."
        )
    return ""


def _has_own_numbers() -> bool:
    try:
        return bool(pkgutil.get_data("selfcheck", "term.txt"))
    except OSError:
        return False
