"""The errors whose words reach users."""


class CourseError(Exception):
    """A fault that a user can mend. It names the file or student, the cause and the next step."""


class Unreadable(Exception):
    """Why a file cannot be used, worded to follow its name: "is empty"."""
