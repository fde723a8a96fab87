"""nbgrader's settings for this course: see docs/how-to/jupyterlab.md.

Every mle-course command reads this file too, so import nothing slow here.
"""

import contextlib
import sys
from pathlib import Path

c = get_config()

c.CourseDirectory.course_id = "mle"

# This exchange serves one account, which is enough to try the round trip. For a class, name a
# folder that every student may write to, here and in the students' own nbgrader_config.py.
exchange = Path(__file__).parent / "exchange"
c.Exchange.root = str(exchange)
if "nbgrader" in sys.modules:  # it wants the folder to exist
    with contextlib.suppress(OSError):
        exchange.mkdir(exist_ok=True)

    # Left to itself, it would take a ? or a %20 in this folder's path for part of an address.
    if {"?", "%"} & set(str(exchange)):
        from sqlalchemy import URL

        gradebook = URL.create("sqlite", database=str(exchange.with_name("gradebook.db")))
        c.CourseDirectory.db_url = gradebook.render_as_string()

# nbgrader's commands and formgrader's buttons run mle-course's release, grade and feedback.
# Without these lines, students' code runs unconfined and their feedback shows the hidden tests.
c.GenerateAssignment.exporter_class = "autograder.nbgrader_plugin.commands.Release"
c.Autograde.exporter_class = "autograder.nbgrader_plugin.commands.Grade"
c.GenerateFeedback.exporter_class = "autograder.nbgrader_plugin.commands.Feedback"

# Collecting keeps every attempt, follows no link, and takes no work in another student's name.
# On a hub with an exchange of its own, such as ngshare, this and the next go through that.
c.ExchangeFactory.collect = "autograder.nbgrader_plugin.exchange.Collect"

# Feedback is made anew as it is released, and reaches a student who renamed their notebook.
c.ExchangeFactory.release_feedback = "autograder.nbgrader_plugin.exchange.ReleaseFeedback"

# `nbgrader export` gives mle-course's totals, and leaves blank what is not final.
c.ExportApp.plugin_class = "autograder.nbgrader_plugin.export.ExportTotals"

# Formgrader shows maths without the internet, folds the long hidden tests away, and settles no
# mark that is only passed over.
c.HTMLExporter.preprocessors = ["autograder.nbgrader_plugin.formgrader.MarkingPage"]
