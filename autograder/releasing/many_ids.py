"""The audit of own numbers: the key must serve any id, and give different ids different answers."""

import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from autograder.checks.key_script import AnswerKey, typed_id
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.kinds import Variable
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.working import KeyScript, Working
from autograder.grading.answer_key import as_submission
from autograder.grading.grader import Grader
from autograder.notebooks.cells import Template
from autograder.repair.aligned import AlignedCell

IDS = 100
MOST_SHARING = 20
"""So many of the ids may have one answer. A few friendly numbers cannot all differ."""

_IDS = [f"simulated{number}" for number in range(1, IDS + 1)]
_IDS_GRADED = 2
_IDS_REPEATED = 5


def own_number_faults(grader: Grader) -> Iterator[str]:
    """Each reason why some student would get a faulty question, or one that is not their own."""
    key = grader.plan.key
    for template in grader.plan.templates:
        if not template.has_own_numbers:
            continue
        faults = list(_faults_of_notebook(key, template))
        yield from faults or _faults_in_grading(grader, template)


def _faults_of_notebook(key: AnswerKey, template: Template) -> Iterator[str]:
    script = key.scripts[template.name]
    asking = next(cell for cell in template.with_solutions if cell.asks_for_id)
    if typed_id(asking.source) is None:
        yield 'The cell my_id must hold an id that is written out, as in my_id = "example".'
        return
    workings = {}
    for my_id in _IDS:
        working = workings[my_id] = key.work(template.name, my_id)
        if working.errors:
            yield f'With my_id = "{my_id}", the answer key fails: {working.errors[0]}'
            return
    yield from _unrepeatable(key, template.name, workings)
    for cell in script.cells:
        if cell.role == "test":
            by_id = {my_id: each.expectations[cell.grade_id] for my_id, each in workings.items()}
            yield from _mistakes_that_are_right(cell.grade_id, by_id)
            if cell.varies:
                yield from _shared_answer(cell.grade_id, list(by_id.values()))


def _unrepeatable(key: AnswerKey, notebook: str, workings: dict[str, Working]) -> Iterator[str]:
    """The first cell that gives other numbers when the given cells are run twice."""
    script = key.scripts[notebook]
    twice = replace(key, scripts={notebook: _with_given_cells_repeated(script)})
    for my_id in _IDS[:_IDS_REPEATED]:
        first, again = workings[my_id], twice.work(notebook, my_id)
        for cell in script.cells:
            place = cell.slot, cell.grade_id
            if _result_of(first, *place) != _result_of(again, *place):
                where = cell.grade_id or f"Cell {cell.slot + 1} of {notebook}"
                yield (
                    f"{where} gives other numbers when the given cells are run again. Draw only "
                    "from `own_numbers(my_id, ...)`, and call it anew in each cell that draws."
                )
                return


def _with_given_cells_repeated(script: KeyScript) -> KeyScript:
    cells = []
    for cell in script.cells:
        cells += [cell, cell] if cell.role == "given" and cell.varies else [cell]
    return replace(script, cells=cells)


def _result_of(working: Working, slot: int, grade_id: str) -> object:
    if grade_id in working.expectations:
        return pickle.dumps([case.expected for case in working.expectations[grade_id].cases])
    return working.shown.get(slot)


def _mistakes_that_are_right(grade_id: str, by_id: dict[str, Expectations]) -> Iterator[str]:
    meeting: dict[str, list[str]] = {}
    for my_id, expectations in by_id.items():
        for number, mistake in enumerate(expectations.mistakes):
            outcomes = [case.mistaken[number] for case in expectations.cases]
            if assess(expectations, outcomes).fraction == 1:
                meeting.setdefault(mistake.name, []).append(my_id)
    for name, ids in meeting.items():
        yield (
            f"{grade_id}: the mistake {name!r} gives the right value for {len(ids)} of {IDS} ids, "
            f'such as my_id = "{ids[0]}". Draw only numbers that tell the two apart.'
        )


def _shared_answer(grade_id: str, variants: Sequence[Expectations]) -> Iterator[str]:
    """A value that is right for too many ids. A choice has few answers by its nature."""
    if not isinstance(variants[0].kind, Variable) or variants[0].goal:
        return
    passed = Counter[int]()
    for source, copied in enumerate(variants):
        outcome = Outcome(copied.cases[0].expected)
        passed[source] = sum(all(each.right_parts(0, outcome)) for each in variants)
    ((source, sharing),) = passed.most_common(1)
    if sharing > MOST_SHARING:
        yield (
            f'{grade_id}: the answer for my_id = "{_IDS[source]}" is right for {sharing} of {IDS} '
            f"ids, and at most {MOST_SHARING} may share one. Draw from more numbers, tighten the "
            "tolerance, or give `choices` if it is meant to have few answers."
        )


def _faults_in_grading(grader: Grader, template: Template) -> Iterator[str]:
    """The key is handed in under other ids. This shows any dependence that its code hides."""
    handed_in = as_submission(grader.plan.templates, solved=True)
    for my_id in _IDS[:_IDS_GRADED]:
        cells = list(handed_in.notebooks[template.name])
        for place, aligned in enumerate(cells):
            if aligned.cell.asks_for_id:
                typed = msgspec.structs.replace(aligned.cell, source=f'my_id = "{my_id}"')
                cells[place] = AlignedCell(typed, aligned.slot)
        notebooks = {**handed_in.notebooks, template.name: cells}
        submission = replace(handed_in, notebooks=notebooks, files=grader.plan.solved_files)
        for question in grader.grade_repaired(submission, ()).record.questions:
            if question.automatic and question.score != question.points:
                yield (
                    f'With my_id = "{my_id}", the answer key loses marks on {question.grade_id}. '
                    "Pass the student's numbers to it in variables, and not through a file."
                )
                return
