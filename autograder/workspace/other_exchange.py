"""An exchange that is not nbgrader's shared folder, such as ngshare on Zero-to-JupyterHub."""

from typing import Any

from traitlets.utils.importstring import import_item

from autograder.errors import CourseError
from autograder.workspace.course import CONFIG_FILE, Course, machine_config

_USE_THE_FOLDER = ("nbgrader.exchange.default.", "autograder.")


def other_exchange(course: Course) -> str:
    """The package through which students submit. Empty if they submit to the shared folder."""
    submit = _class_named(course.option("ExchangeFactory", "submit", None))
    if submit is None or _uses_the_folder(submit):
        return ""
    return str(submit.__module__).partition(".")[0]


def step_of_other_exchange(course: Course, step: str) -> Any:
    """That exchange's class for a step, such as "collect", which the course's config overrides."""
    found = _class_named(machine_config(course.root).ExchangeFactory.get(step))
    if found is None or _uses_the_folder(found):
        raise CourseError(
            f"Students submit through {other_exchange(course)}, but {CONFIG_FILE} overrides its "
            f"ExchangeFactory.{step}. Set that exchange up in ~/.jupyter/{CONFIG_FILE}, or the "
            "hub's, and not in the course's."
        )
    return found


def _class_named(setting: Any) -> Any:
    try:
        return import_item(setting) if isinstance(setting, str) else setting
    except ImportError as error:
        raise CourseError(f"The exchange needs {setting}: {error}. Install it here.") from error


def _uses_the_folder(step: type) -> bool:
    return any(base.__module__.startswith(_USE_THE_FOLDER) for base in step.__mro__)
