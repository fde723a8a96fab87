"""The packages that a bundle installs, at the versions with which `grade` runs here."""

import importlib.metadata
from collections.abc import Iterable, Sequence

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from autograder.errors import CourseError
from autograder.execution.parent.imports import WELL_KNOWN, imported_by

_OURS = "mle-course"
_ON_GRADESCOPE = {
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_machine": "x86_64",
}


def requirements_for(sources: Iterable[str], extra: Sequence[str]) -> list[str]:
    """A line for each package to install, down to the last that another one needs.

    They are the grader's dependencies, what `sources` import, what students often do, and `extra`.
    """
    wanted = _needed_by(Requirement(_OURS))
    providers = importlib.metadata.packages_distributions()
    for module in sorted(imported_by(sources) | WELL_KNOWN | {"seaborn"}):
        wanted += map(Requirement, providers.get(module, []))
    chosen: dict[str, str] = {}  # by the instructor, whatever version is installed here
    for each in map(_parse, extra):
        if each.specifier or each.url:
            chosen[canonicalize_name(each.name)] = str(each)
        wanted.append(each)
    lines, seen = {}, set()
    while wanted:
        each = wanted.pop()
        name = canonicalize_name(each.name)
        if name != _OURS and (name, *sorted(each.extras)) not in seen:
            seen.add((name, *sorted(each.extras)))
            lines[name] = _pinned(each)
            wanted += _needed_by(each)
    return [line for _, line in sorted((lines | chosen).items())]


def unpinned(lines: Iterable[str]) -> list[str]:
    """Those that leave the version open, as the package is not installed here or was so given."""
    found = []
    for each in map(Requirement, lines):
        if not each.url and all(part.operator != "==" for part in each.specifier):
            found.append(str(each))
    return found


def _needed_by(requirement: Requirement) -> list[Requirement]:
    """What the installed version of a package requires on Gradescope."""
    try:
        declared = importlib.metadata.requires(requirement.name) or []
    except importlib.metadata.PackageNotFoundError:
        return []
    needed = []
    for each in map(Requirement, declared):
        cases = [_ON_GRADESCOPE | {"extra": extra} for extra in ("", *requirement.extras)]
        if not each.marker or any(map(each.marker.evaluate, cases)):
            each.marker = None
            needed.append(each)
    return needed


def _parse(typed: str) -> Requirement:
    try:
        return Requirement(typed)
    except InvalidRequirement:
        raise CourseError(
            f"--package {typed!r} names no package. Write it as for pip: pyarrow, or pyarrow==19.0."
        ) from None


def _pinned(requirement: Requirement) -> str:
    try:
        installed = importlib.metadata.version(requirement.name)
    except importlib.metadata.PackageNotFoundError:
        return str(requirement)
    # A local label, as in 2.9.1+cpu, marks a build that no index need have.
    return f"{canonicalize_name(requirement.name)}=={Version(installed).public}"
