"""A slip is charged once: an answer that uses a wrong one is judged again with that put right."""

import functools
from collections.abc import Collection, Iterator, Sequence

from autograder.checks.dependence import links_followed, names_depending_on
from autograder.checks.selfcheck.kinds import Expression, MultipleChoice, Variable
from autograder.execution.parent.session import Session
from autograder.execution.protocol.messages import RunCell
from autograder.grading.passes import Pass
from autograder.grading.programs import program_of
from autograder.grading.scoring import earns_all
from autograder.grading.steps import SecondTry, Step
from autograder.notebooks.cells import Cell, Template
from autograder.repair.aligned import Doubt
from autograder.repair.statements import Statement, bound_by, statements, text_of, used_by
from autograder.workspace.files import Files

# The key runs among names of its own, so that it neither reads nor replaces the student's helpers.
_PUT_RIGHT = """
import builtins as _builtins
_key = {{"__name__": "__main__"}}
_builtins.exec(get_ipython().transform_cell({code!r}), _key)
{name} = _key[{name!r}]
del _builtins, _key
"""


def follow_through(
    session: Session, template: Template, notebook: Sequence[Step], files: Files
) -> None:
    """Give each wrong answer that uses an earlier wrong one a second try.

    The notebook runs again. After its test, each of those earlier answers is replaced by the key's.
    """
    causes = _wrong_answers_used(notebook)
    if not causes:
        return
    to_put_right = set[str]().union(*causes.values())
    this_pass = Pass(session)
    code_so_far: list[Cell] = []  # as a rule on how an answer is written is to see it
    for place, step in enumerate(notebook[: max(causes) + 1]):
        twin = step.not_yet_run()
        code_so_far.append(step.cell)
        if step.expectations is None:
            this_pass.score(twin)
            continue
        if place in causes:
            twin.program = program_of(code_so_far, files)
            this_pass.score(twin)
            twin.shown_public = twin.public  # None of its findings is shown.
            step.second_tries.append(SecondTry(twin, causes[place]))
        name = step.expectations.name
        if name in to_put_right and not earns_all(twin if place in causes else step):
            code = _keys_code(template, step, notebook[place + 1 :])
            session.run(RunCell(_PUT_RIGHT.format(name=name, code=code)))
            code_so_far.append(Cell("code", f"{name} = None"))


def doubts_about_carrying(template: Template, notebook: Sequence[Step]) -> Iterator[Doubt]:
    """A doubt for each wrong answer by hand that may follow from a slip which no law carries on."""
    tests = [step for step in notebook if step.expectations]
    for place, step in enumerate(tests):
        assert step.expectations
        is_by_hand = isinstance(step.expectations.kind, Variable | MultipleChoice | Expression)
        if not is_by_hand or not _is_tried_and_wrong(step):
            continue
        causes = [
            earlier.expectations.name
            for earlier in tests[:place]
            if earlier.expectations
            and _rests_uncarried_on(template, step, earlier)
            and _is_tried_and_wrong(earlier)
        ]
        if causes:
            cause = (
                f"`{step.expectations.name}` is wrong, and rests on their wrong "
                f"`{'` and `'.join(causes)}`. A slip is charged once, so see whether it follows."
            )
            yield Doubt(cause, template.name, tests=frozenset({step.cell.grade_id}))


def _rests_uncarried_on(template: Template, test: Step, earlier: Step) -> bool:
    """Whether the key makes an answer from an earlier one in a way that no second try has followed.

    A second try changes only the earlier answer's own name, and only after its test. The key may
    use it sooner, or use another variable of its working.
    """
    assert test.expectations and earlier.expectations
    name, later = earlier.expectations.name, test.expectations.name
    key = template.with_solutions
    above = enumerate(key[: earlier.slot])
    slot = max((n for n, cell in above if cell.is_answer and cell.cell_type == "code"), default=0)
    between = key[slot + 1 : test.slot]
    onward = tuple(c.source for c in between if c.cell_type == "code" and not c.is_test)
    names = _working_of(name, later, key[slot].source, template.released[slot].source)
    if not any(name in again.names and _is_tried(again.step) for again in test.second_tries):
        names |= {name}
    return any(later in _made_from(each, onward) for each in names)


def _working_of(name: str, later: str, solution: str, stub: str) -> frozenset[str]:
    """The other variables of an answer's cell that lead to it, and all made from it or them."""
    given = {each.text for each in statements(stub)}
    own = bound_by(s for s in statements(solution) if s.kind == "other" and s.text not in given)
    leading_up = {each for each in own - {later} if name in _made_from(each, (solution,))}
    made = (_made_from(each, (solution,)) for each in leading_up | {name})
    return frozenset[str]().union(*made) - {name}


@functools.lru_cache(maxsize=1024)
def _made_from(name: str, sources: tuple[str, ...]) -> frozenset[str]:
    return frozenset(names_depending_on(name, sources))


def _is_tried(test: Step) -> bool:
    outcomes = test.hidden if isinstance(test.hidden, Sequence) else []
    return any(each.value is not None for each in outcomes)


def _is_tried_and_wrong(test: Step) -> bool:
    return _is_tried(test) and not earns_all(test)


def _wrong_answers_used(notebook: Sequence[Step]) -> dict[int, list[str]]:
    """By the place of each test that lost marks: the earlier wrong answers that its answer uses."""
    found = {}
    earlier: dict[str, Step] = {}
    code: list[Step] = []
    for place, step in enumerate(notebook):
        if not step.cell.is_test:
            code.append(step)
        if step.expectations is None:
            continue
        name = step.expectations.name
        used = used_by(_needed_for(name, code)) - {name}
        wrong = [each for each in earlier if each in used and not earns_all(earlier[each])]
        if wrong and not earns_all(step):
            found[place] = wrong
        earlier[name] = step
    return found


def _needed_for(name: str, code: Sequence[Step]) -> list[Statement]:
    """The statements that make `name` what it is, in their order."""
    candidates = [
        (statement, step.is_students) for step in code for statement in statements(step.cell.source)
    ]
    libraries = bound_by(statement for statement, _ in candidates if statement.kind == "import")
    links = []
    for statement, is_answer in candidates:
        may_change = is_answer and statement.kind == "other" and not statement.binds
        made = statement.uses - libraries if may_change else statement.binds
        links.append((made, statement.uses))
    # A star import may bind any name.
    return [candidates[place][0] for place in links_followed({name, "*"}, links)]


def _keys_code(template: Template, test: Step, later: Collection[Step]) -> str:
    """As much of the key as defines the test's answer, unless that holds a later answer too."""
    assert test.expectations
    needed = _needed_for(test.expectations.name, _key_above(template, test))
    still_to_judge = {step.expectations.name for step in later if step.expectations}
    still_to_judge.discard(test.expectations.name)
    return "" if still_to_judge & bound_by(needed) else text_of(needed)


def _key_above(template: Template, test: Step) -> list[Step]:
    return [
        Step(cell, slot, cell.source, None)
        for slot, cell in enumerate(template.with_solutions[: test.slot])
        if cell.cell_type == "code" and not cell.is_test
    ]
