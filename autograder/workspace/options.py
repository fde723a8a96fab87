"""nbgrader's options: their older spellings, and the refusal of those that cannot be honoured."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from traitlets.config.loader import Config, LazyConfigValue

from autograder.errors import CourseError

Command = Literal["release", "grade", "feedback", "solutions"]

_FORMER_SECTIONS = {
    "NbGraderConfig": "NbGrader",
    "BasicConfig": "NbGrader",
    "BaseNbGraderApp": "NbGrader",
    "BaseApp": "NbGrader",
    "BaseNbConvertApp": "BaseConverter",
    "Assign": "GenerateAssignment",
    "Feedback": "GenerateFeedback",
}
_ONCE_IN_NBGRADER = ("db_url", "course_id", "ignore", "directory_structure")
_FOLDERS = ("source", "release", "submitted", "autograded", "feedback", "solution")
_FORMER_OPTIONS = {
    **{("NbGrader", name): ("CourseDirectory", name) for name in _ONCE_IN_NBGRADER},
    **{("NbGrader", f"{f}_directory"): ("CourseDirectory", f"{f}_directory") for f in _FOLDERS},
    ("NbGrader", "course_directory"): ("CourseDirectory", "root"),
    ("Exchange", "course_id"): ("CourseDirectory", "course_id"),
    ("TransferApp", "exchange_directory"): ("Exchange", "root"),
}

_CONVERTERS: dict[Command, str] = {
    "release": "GenerateAssignment",
    "grade": "Autograde",
    "feedback": "GenerateFeedback",
    "solutions": "GenerateSolution",
}
_FIXED_LISTS: dict[Command, tuple[str, ...]] = {
    "release": (),  # Its list is honoured.
    "grade": ("sanitize_preprocessors", "autograde_preprocessors"),
    "feedback": ("preprocessors",),
    "solutions": ("preprocessors",),
}
_ALWAYS_DONE: dict[Command, tuple[str, ...]] = {
    "release": ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "SaveCells"),
    "grade": (
        *("DeduplicateIds", "OverwriteKernelspec", "OverwriteCells", "Execute"),
        *("SaveAutoGrades", "AssignLatePenalties"),
    ),
    "feedback": ("GetGrades",),
    "solutions": ("ClearMarkScheme", "Execute"),
}
_EXECUTE = ("Execute", "ExecutePreprocessor", "NotebookClient")


def modernise(config: Config) -> Config:
    """Move options from their former names to the present ones, as nbgrader does."""
    for former, present in _FORMER_SECTIONS.items():
        if former in config.keys():  # noqa: SIM118 (a Config claims to contain every section)
            config[present].merge(config.pop(former))
    for (section, name), (new_section, new_name) in _FORMER_OPTIONS.items():
        if name in config.get(section, {}):
            config[new_section][new_name] = config[section].pop(name)
    return config


def refuse_unsupported(config: Config, command: Command) -> None:
    """Raise if an option asks `command` for something that it would not do."""
    if found := list(_unsupported(config, command)):
        heading = f"`mle-course {command}` cannot honour these options of nbgrader. Take them out:"
        raise CourseError("\n  ".join([heading, *dict.fromkeys(found)]))


def _unsupported(config: Config, command: Command) -> Iterator[str]:
    converter = _CONVERTERS[command]

    def settings(sections: Iterable[str], name: str) -> Iterator[tuple[str, Any]]:
        """Each place in which the option is set. A section may lie within its converter's."""
        for section in sections:
            for prefix, scope in (("", config), (f"{converter}.", config.get(converter, {}))):
                if name in scope.get(section, {}):
                    yield f"{prefix}{section}.{name}", scope[section][name]

    converters = (converter, "BaseConverter")
    for hook in ("pre_convert_hook", "post_convert_hook"):
        for option, value in settings(converters, hook):
            if value:
                yield f"{option}: no hook is called. Run its code before or after the command."
    for option, _ in settings(converters, "permissions"):
        yield f"{option}: files get your umask. To share them, set CourseDirectory.groupshared."
    lists = [found for name in _FIXED_LISTS[command] for found in settings(converters, name)]
    for option, value in [*lists, *settings(("Exporter", "NotebookExporter"), "preprocessors")]:
        if not isinstance(value, LazyConfigValue) or value.to_dict():
            yield f"{option}: no preprocessor of that list is run."
    for option, value in settings((*_ALWAYS_DONE[command], "NbGraderPreprocessor"), "enabled"):
        if value in (False, "False"):
            yield f"{option} = False: that step cannot be left out."
    if command == "release":
        for name, usual in (("no_database", False), ("create_assignment", True)):
            for option, value in settings(converters, name):
                if value != usual:
                    yield f"{option} = {value}: a release always enters the gradebook."
    if command != "feedback":
        for option, name in settings(_EXECUTE, "kernel_name"):
            if name and not _is_this_python(name):
                yield (
                    f"{option} = {name!r}: code runs in the Python that runs mle-course, "
                    f"{sys.executable}. Install mle-course in that kernel's environment."
                )
        for option, arguments in settings(_EXECUTE, "extra_arguments"):
            if arguments:
                yield f"{option}: no kernel is started."


def _is_this_python(kernel_name: str) -> bool:
    from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel

    try:
        kernel = KernelSpecManager().get_kernel_spec(kernel_name)
    except NoSuchKernel:
        return False
    program = kernel.argv[0]
    if program in ("python", "python3"):  # Jupyter takes these for its own.
        return True
    return Path(shutil.which(program) or program).parent == Path(sys.executable).parent
