"""What the grader tells a warm parent."""

import msgspec

from autograder.workspace.settings import Limits


class Setup(msgspec.Struct):
    """The first message: how to confine every child."""

    scratch: str
    limits: Limits
    readable: list[str]
    listable: list[str]  # folders whose names, but not contents, Python must see to import
    importable: list[str]  # the entries of sys.path that a student keeps
    font_cache: str
    abi: int  # the newest version of Landlock to use; with 0, children become a guest user instead


class Load(msgspec.Struct, tag=True):
    """Import these modules, so that later children have them."""

    modules: list[str]


class Branch(msgspec.Struct, tag=True):
    """Fork another warm parent, which has these modules too, and send back its id and channel."""

    modules: list[str]


class Fork(msgspec.Struct, tag=True):
    """Start a student's process, and send back its id and its channel."""


class End(msgspec.Struct, tag=True):
    """Kill the student's process, and send back its exit status."""


Order = Load | Branch | Fork | End
