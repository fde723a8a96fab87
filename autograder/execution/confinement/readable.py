"""What a student's process may read: Python, its packages and the system's programs."""

import os
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

_SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share
    /usr/local/bin /usr/local/lib /usr/local/share/fonts /nix/store /etc/ld.so.cache /etc/localtime
    /etc/alternatives /etc/fonts /etc/mime.types /etc/os-release /etc/passwd /etc/group
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /dev/zero
    /dev/random /dev/urandom /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us
    /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""
OWN_PACKAGES = ("autograder", "mle_helpers")
"""An installed wheel keeps the reference and the solutions in these."""

_INSTALLED_IN = Path(__file__).resolve().parents[3]


def package_folders() -> list[Path]:
    """Where the standard library and the installed packages lie."""
    folders = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    folders += [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    return [Path(folder).resolve() for folder in folders]


def secret_paths(private: Iterable[Path]) -> set[Path]:
    """The course's `private` paths, the home folder, and wherever the grader is installed."""
    packages = package_folders()
    secret = {path.resolve() for path in (*private, Path.home())}
    secret |= {folder / name for folder in (*packages, _INSTALLED_IN) for name in OWN_PACKAGES}
    if _INSTALLED_IN not in packages:  # a checkout
        secret.add(_INSTALLED_IN)
    return secret


def readable_paths(private: Iterable[Path], extra: Iterable[Path]) -> list[Path]:
    """Files and folders to allow. Landlock has no "except", so a private path is walked around."""
    packages = package_folders()
    # The temporary folder holds the scratch folders of the other students.
    secret = secret_paths([*private, Path(tempfile.gettempdir())])
    wanted = [*map(Path, _SYSTEM.split()), *packages, *extra]
    for prefix in {Path(sys.prefix), Path(sys.base_prefix)}:
        parts = ("bin", "lib", "lib64", "fonts", "pyvenv.cfg", "share/fonts", "share/zoneinfo")
        wanted += [prefix / part for part in parts]
    # PYTHONPATH and editable installs, unless one is a folder that holds private things.
    for folder in (Path(entry).resolve() for entry in import_path()):
        if not any(path.is_relative_to(folder) for path in secret):
            wanted.append(folder)
    found = {path.resolve() for path in wanted if path.exists()}
    return sorted({allowed for path in found for allowed in _around(path, secret)})


def import_path() -> list[str]:
    """The grader's `sys.path`, without the folder that Python puts first.

    A folder inside a package is left out too. Setuptools adds one once it is imported, and some
    commands never import it.
    """
    start = {"", os.getcwd(), str(Path(sys.argv[0]).resolve().parent)}  # noqa: PTH109
    path = [entry for index, entry in enumerate(sys.path) if index or entry not in start]
    return [entry for entry in path if not (Path(entry).parent / "__init__.py").exists()]


def _around(path: Path, secret: set[Path]) -> Iterator[Path]:
    if path in secret:
        return
    inside = {other for other in secret if other.is_relative_to(path) and other.exists()}
    if not inside:
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():  # a rule on a link would open its target, wherever that is
            yield from _around(child, inside)
