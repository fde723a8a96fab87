"""Whether the accounts that can submit could also read the answers, or each other's work."""

import contextlib
import grp
import os
import pwd
import stat
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from autograder.errors import CourseError
from autograder.workspace.course import ATTEMPTS_FOLDER, Course
from autograder.workspace.exchange_folder import exchange_root, inbound_folder
from autograder.workspace.files import walk_files
from autograder.workspace.settings import SETTINGS_FILE

_PACKAGES = ("mle_helpers", "autograder")
_HUB_ENVIRONMENTS = ("/opt/tljh/user", "/opt/conda", "/opt/jupyterhub", "/usr/local", "/usr")


def refuse_if_exposed(course: Course) -> None:
    """Stop unless the exchange serves one account, or others can read nothing that is secret."""
    if not _is_shared(course):
        return
    staff_group = bool(course.option("CourseDirectory", "groupshared", False))
    for what, paths, advice in _secrets(course):
        for path in paths:
            if readable := _readable_by_others(path.resolve(), staff_group):
                raise CourseError(
                    f"The exchange {exchange_root(course)} is shared, and other accounts can read "
                    f"{what}, such as {readable}. {advice} See docs/how-to/jupyterhub.md."
                )
    _refuse_if_work_is_open(course, staff_group)


def _refuse_if_work_is_open(course: Course, staff_group: bool) -> None:
    """Only its secret name guards a submission or a page, so nobody may learn those names."""
    inbound = inbound_folder(course).resolve()
    for folder in (inbound, inbound.with_name("feedback")):
        if folder.is_dir() and _grants(folder, stat.S_IROTH, staff_group):
            raise CourseError(
                f"Other accounts can list {folder}, and so read each other's work. Close it with "
                f"`chmod go-r {folder}`. See docs/how-to/jupyterhub.md."
            )
    for folder in filter(Path.exists, inbound.parents):
        if _grants(folder, stat.S_IWOTH, staff_group) and not folder.stat().st_mode & stat.S_ISVTX:
            raise CourseError(
                f"Other accounts can rename what is in {folder}, and so have the class submit to "
                f"a folder of their own. Prevent it with `chmod +t {folder}`. "
                "See docs/how-to/jupyterhub.md."
            )


def _is_shared(course: Course) -> bool:
    """Whether others can submit. An exchange within the course counts only once they have."""
    inbound = inbound_folder(course).resolve()
    if not inbound.is_relative_to(course.root):
        return _others_can_reach(inbound, staff_group=False)
    submissions = inbound.iterdir() if inbound.is_dir() else ()
    return any(folder.lstat().st_uid != os.geteuid() for folder in submissions)


def _secrets(course: Course) -> Iterator[tuple[str, list[Path], str]]:
    yield (
        "the installed answers",
        list(_installed_packages()),
        "Install mle-course only in an environment of your own, in a folder that you have closed "
        "with `chmod 700`. Students need nbgrader alone.",
    )
    paths = course.stage_folders(["source", "submitted", "autograded", "feedback"])
    paths += [course.root / ATTEMPTS_FOLDER, course.state, course.backups_folder]
    paths += filter(None, [course.root / SETTINGS_FILE, course.db_file])
    yield "the course", paths, f"Close it with `chmod 700 {course.root}`."


def _installed_packages() -> Iterator[Path]:
    """The copy that is running, and any in the environments that a hub is likely to share."""
    for package in _PACKAGES:
        spec = find_spec(package)
        yield from map(Path, (spec and spec.submodule_search_locations) or ())
    on_path = (Path(folder).parent for folder in os.get_exec_path())
    for prefix in {Path(sys.base_prefix), *on_path, *map(Path, _HUB_ENVIRONMENTS)}:
        yield from prefix.glob("lib*/python3*/*-packages/mle_helpers")


def _readable_by_others(path: Path, staff_group: bool) -> Path | None:
    """A file at or under `path` that another account can read."""
    if not path.exists() or not _others_can_reach(path.parent, staff_group):
        return None
    files = [Path(entry.path) for _, entry in walk_files(path)] if path.is_dir() else [path]
    for file in files:
        if _grants(file, stat.S_IROTH, staff_group) and _others_can_reach(file.parent, staff_group):
            return file
    return None


def _others_can_reach(folder: Path, staff_group: bool) -> bool:
    existing = [part for part in (folder, *folder.parents) if part.exists()]
    return all(_grants(part, stat.S_IXOTH, staff_group) for part in existing)


def _grants(path: Path, right: int, staff_group: bool) -> bool:
    """Whether some other account has this right, as anybody or through the file's group."""
    status = path.lstat()
    if status.st_mode & right:
        return True
    # With an access list, the group's bits are the most that any entry of the list grants.
    if not status.st_mode & (right << 3) or staff_group:
        return False
    attributes = os.listxattr(path, follow_symlinks=False) if sys.platform == "linux" else []
    return "system.posix_acl_access" in attributes or _has_other_members(status.st_gid)


def _has_other_members(group: int) -> bool:
    members = {account.pw_name for account in pwd.getpwall() if account.pw_gid == group}
    with contextlib.suppress(KeyError):
        members.update(grp.getgrgid(group).gr_mem)
    own = {account.pw_name for account in pwd.getpwall() if account.pw_uid in (0, os.geteuid())}
    return group != 0 and bool(members - own)
