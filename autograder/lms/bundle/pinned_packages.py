"""The packages that a bundle installs, at the versions with which `grade` runs here."""

import importlib.metadata
from collections.abc import Iterable, Sequence

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from autograder.errors import CourseError
from autograder.execution.parent.imports import WELL_KNOWN, imported_by

_OURS = "mle-course"
_ON_GRADESCOPE = {"sys_platform": "linux", "platform_system": "Linux", "extra": ""}


def requirements_for(sources: Iterable[str], extra: Sequence[str]) -> list[str]:
    """The grader's dependencies, what `sources` import, what students often do, and `extra`."""
    declared = map(Requirement, importlib.metadata.requires(_OURS) or [])
    wanted = [each for each in declared if not each.marker or each.marker.evaluate(_ON_GRADESCOPE)]
    providers = importlib.metadata.packages_distributions()
    for module in imported_by(sources) | WELL_KNOWN | {"seaborn"}:
        wanted += map(Requirement, providers.get(module, []))
    lines = {canonicalize_name(each.name): _pinned(each) for each in wanted}
    for each in map(_parse, extra):
        has_own_version = each.specifier or each.url
        lines[canonicalize_name(each.name)] = str(each) if has_own_version else _pinned(each)
    lines.pop(canonicalize_name(_OURS), None)
    return [line for _, line in sorted(lines.items())]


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
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    # A local label, as in 2.9.1+cpu, marks a build that no index need have.
    return f"{requirement.name}{extras}=={Version(installed).public}"
