"""`mle-course publish`."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.console import say
from autograder.wording import count


def publish(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new folder, or one published to before.")
    ],
    as_of: Annotated[
        str | None,
        typer.Option(
            metavar="DATE",
            help="Publish what is released by the end of this day (2027-01-18), or by this time "
            '("2027-01-18 09:00"). Default: now.',
        ),
    ] = None,
) -> None:
    """Build the site, the slides and the student kit, from the weeks released so far."""
    from autograder.publishing.material.schedule import read_moment
    from autograder.publishing.site.vendor import require_site_extra
    from autograder.workspace.course import open_course

    course = open_course()
    zone = course.settings.zone
    moment = datetime.now(zone) if as_of is None else read_moment(as_of, zone)
    require_site_extra()
    from autograder.publishing.kit.kit import KIT
    from autograder.publishing.output.publish import publish_course

    done = publish_course(course, out, moment, say)
    names = ", ".join(week.name for week in done.out) or "nothing is released yet"
    say(f"Published {count(len(done.out), 'week')}: {names}.")
    later = [week for week in done.withheld if not week.is_quiz]
    if len(done.out) > 1 and not any(week.dates.release for week in done.out + later):
        say(
            "That is the whole course, with every assignment, because no week has a release date."
            "\nTo hold a week back, and those after it, add this to course.toml and publish again:"
        )
        assignments = [week for week in done.out if week.has_assignment]
        example = assignments[1] if len(assignments) > 1 else done.out[-1]
        say(f'  [assignments."{example.name}"]')
        say(f"  release = {moment + timedelta(weeks=1):%Y-%m-%d} 09:00:00")
    if later:
        dates = [week.dates.release for week in later if week.dates.release]
        held = count(len(later), "week")
        say(f"Held back {held}. The next is released on {min(dates):%Y-%m-%d at %H:%M %Z}.")
    for quiz in (week for week in done.withheld if week.is_quiz):
        when = "until it has `release` and `due` in course.toml"
        if quiz.dates.window:
            when = f"until it opens, on {quiz.dates.release:%Y-%m-%d at %H:%M %Z}"
        say(f"Held back the quiz {quiz.name}, {when}.")
    say(f"  Site and slides: {out / 'index.html'}")
    say(f"  Student kit:     {out / KIT}.zip, and the folder {out / KIT}")
    for note in done.notes:
        say(note)
