"""Mutate every key, and count the mutants that lose marks: `python -m tests.mutation [NAME]`.

A mutant changes behaviour if it loses marks, or if it differs from the reference on a wider set of
probes: the inputs of other seeds, and those inputs with one argument nudged to an edge. One
that only crashes is left out of the count, since any test at all would catch it.
"""

import ast
import contextlib
import copy
import dataclasses
import pickle
import signal
import sys
from collections import Counter

import matplotlib
import numpy as np

from autograder.checks.expansion import build_expectations
from autograder.checks.key import key_answers
from autograder.checks.loading import expand_checks, load_checks
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import Input, outcome_of, try_answer
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests.courses import REPO

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
PAIRS = "sum/mean mean/median min/max argmin/argmax log/log2 log/exp ceil/floor var/std ones/zeros"
NAMES = [pair.split("/") for pair in f"{PAIRS} sqrt/square minimum/maximum any/all".split()]


def variants(node, arguments):
    """Single changes to one node."""
    for operator in OPERATORS.get(type(getattr(node, "op", None)), []):
        changed = copy.copy(node)
        changed.op = operator()
        yield changed
    match node:
        case ast.Compare(left, [operator, *rest], right):
            yield from (
                ast.Compare(left, [o(), *rest], right) for o in OPERATORS.get(type(operator), [])
            )
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Attribute(owner, name, context):
            for pair in NAMES:
                if name in pair:
                    yield ast.Attribute(owner, pair[pair[0] == name], context)
        case ast.Name(name, ast.Load()) if name in arguments:
            yield from (ast.Name(other, ast.Load()) for other in arguments if other != name)
        case ast.Call(function, [first, *_] as given, keywords):
            yield first
            for dropped in keywords:
                yield ast.Call(function, given, [k for k in keywords if k is not dropped])
        case ast.Tuple([first, second], ast.Load()):
            yield ast.Tuple([second, first], ast.Load())
        case ast.If() | ast.AugAssign() | ast.Assign([ast.Subscript()]):
            yield ast.Pass()


def mutants(source, symbols):
    lines = source.splitlines()
    first = next((n for n, line in enumerate(lines, 1) if "BEGIN SOLUTION" in line), 0)
    tree = ast.parse(source)
    arguments = symbols or [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]
    seen = {ast.unparse(tree)}
    for parent in ast.walk(tree):
        for field, content in ast.iter_fields(parent):
            for index, node in enumerate(content if isinstance(content, list) else [content]):
                if getattr(node, "lineno", 0) <= first:
                    continue
                for variant in variants(node, arguments):
                    in_list = isinstance(content, list)
                    changed = (
                        [*content[:index], variant, *content[index + 1 :]] if in_list else variant
                    )
                    setattr(parent, field, changed)
                    text = ast.unparse(ast.fix_missing_locations(tree))
                    setattr(parent, field, content)
                    if text not in seen:
                        seen.add(text)
                        yield text, f"{ast.unparse(node)}  ->  {ast.unparse(variant)}"


@contextlib.contextmanager
def cpu_limit(seconds):
    def stop(*_):
        raise KeyboardInterrupt

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def outcomes_of(source, names, expectations, seconds=3):
    names = dict(names)
    try:
        with cpu_limit(seconds):
            exec(source, names)
            return try_answer(
                names,
                dataclasses.replace(expectations.probe, sample=None),
                [c.input for c in expectations.cases],
            )
    except (Exception, KeyboardInterrupt):
        return None


def nudged(arguments):
    for index, value in enumerate(arguments):
        edges = []
        if isinstance(value, int | np.integer):
            edges = [0, 1, value + 1]
        elif isinstance(value, float):
            edges = [0.0, 1.0, -value]
        elif isinstance(value, np.ndarray) and value.ndim == 1 and 0 < len(value) < 1000:
            edges = [-value, np.sort(value), np.full_like(value, value[0]), value[:1]]
        yield from ((*arguments[:index], edge, *arguments[index + 1 :]) for edge in edges)


def probes(check, key, names, seed):
    """Expectations for other inputs, on which the key agrees with the reference."""
    bare = dataclasses.replace(check, mistakes=[])
    expectations_by_test = [build_expectations(bare, seed + offset) for offset in range(1, 6)]
    cases = [
        case
        for expectations in expectations_by_test
        for case in expectations.cases
        if not case.input.text
    ]
    for case in (case for case in expectations_by_test[0].cases if case.input.pickled):
        for arguments in nudged(case.input.arguments()):
            with contextlib.suppress(Exception):  # outside the question's domain
                given = Input(pickled=pickle.dumps(arguments))
                right = outcome_of(expectations_by_test[0].kind.read_model, check.reference, given)
                if not right.error:
                    cases.append(dataclasses.replace(case, input=given, expected=right.value))
    expectations = dataclasses.replace(expectations_by_test[0], cases=cases)
    results = outcomes_of(key, names, expectations, seconds=60)
    agreed = [c for i, c in enumerate(cases) if all(expectations.right_parts(i, results[i]))]
    return dataclasses.replace(expectations, cases=agreed)


def mutate(name):
    """Yield (question, change, fate) for each mutant of one assignment's key."""
    matplotlib.use("agg")
    course = open_course(REPO)
    assignment = load_assignment(course, name)
    checks = load_checks(course, assignment)
    expectations_by_test = expand_checks(course, assignment, checks, course.settings.seed)
    (template,) = assignment.templates
    # A value or a choice has no other inputs on which to probe it.
    wanted = {
        test: each.name for (_, test), each in expectations_by_test.items() if not each.sealed
    }
    answers, key = key_answers(template, assignment, wanted), ""
    with contextlib.chdir(course.folder("source", name)), np.errstate(all="ignore"):
        for cell in template.with_solutions:
            if cell.is_answer and cell.cell_type == "code":
                key = cell.source
            elif cell.grade_id in answers:
                position = template.name, cell.grade_id
                expectations = dataclasses.replace(expectations_by_test[position], mistakes=[])
                names = answers[cell.grade_id].names_then
                yield from fates_of(checks[position], expectations, key, names, course)


def fates_of(check, expectations, key, names, course):
    wider = None
    for source, change in mutants(key, expectations.symbols):
        got = outcomes_of(source, names, expectations)
        wrong = [o for i, o in enumerate(got or []) if not all(expectations.right_parts(i, o))]
        if got is None or (wrong and all(outcome.error for outcome in wrong)):
            fate = "crashed"
        elif wrong or any(outcome.changed_input for outcome in got):
            fate = "killed" if assess(expectations, got).fraction < 1 else "SURVIVED"
        else:
            wider = wider or probes(check, key, names, course.settings.seed)
            got = outcomes_of(source, names, wider, seconds=60)
            same = got and all(all(wider.right_parts(*each)) for each in enumerate(got))
            fate = "equivalent" if same else "SURVIVED"
        yield expectations.name, change, fate


if __name__ == "__main__":
    fates = Counter()
    for name in sys.argv[1:] or open_course(REPO).assignments():
        for question, change, fate in mutate(name):
            fates[fate] += 1
            if fate not in ("killed", "crashed"):
                print(f"{fate:10} {name} {question}: {change}")
    changed = fates["killed"] + fates["SURVIVED"]
    print(
        f"{fates['killed']} of {changed} mutants that change behaviour lose marks "
        f"({fates['killed'] / changed:.2%}); {fates['equivalent']} more agree on every probe, "
        f"and {fates['crashed']} only crash."
    )
