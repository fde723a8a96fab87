import nbformat
from nbconvert import HTMLExporter
from traitlets.config import Config

from autograder.nbgrader_plugin.formgrader import MarkingPage


def test_the_marking_page_leaves_out_only_the_hidden_part_of_judged_tests():
    judged = "visible()\n# HIDE\nfrom autograder import checks\n# SHOW"
    plain = "# HIDE\nassert f()  # needs no autograder.checks\n# SHOW"
    metadata = {"nbgrader": {"grade": True, "locked": True}}
    cells = [nbformat.v4.new_code_cell(source, metadata=metadata) for source in (judged, plain)]
    delimiters = {"begin_test_delimeter": "HIDE", "end_test_delimeter": "SHOW"}
    exporter = HTMLExporter(config=Config({"ClearHiddenTests": delimiters}))
    shown, _ = MarkingPage(exporter).preprocess(nbformat.v4.new_notebook(cells=cells), {})
    assert [cell.source for cell in shown.cells] == [
        "visible()\n# The hidden test is in source/.",
        plain,
    ]
