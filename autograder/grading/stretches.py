"""Dividing a notebook's code into stretches, each of which one copy of the process can test.

Nothing that the student is shown rests on this analysis. It only saves forks and repeated cells.
"""

import ast
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.grading.steps import Step
from autograder.notebooks.syntax import is_past_limits, magic_of, parse, walk
from autograder.repair.statements import READ_ANY_NAME, bound_by, statements, used_by

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Stretch:
    """Cells that do some work, and then tests with nothing but definitions between them.

    Nothing hidden is needed until the tests. So if the first is a judged one, it ends the work:
    its public examples come before the stretch's copy is made, and its hidden inputs after.
    """

    work: list[Step] = field(default_factory=list)
    tests: list[Step] = field(default_factory=list)


@dataclass(frozen=True)
class Footprint:
    """The names that a stretch's tests touch."""

    compared: list[str]  # a change to these could affect later cells
    leftovers: set[str]  # the tests set these, and no later cell reads what they set


def divide(code: Sequence[Step]) -> list[Stretch]:
    """The stretches, in order. The last holds what follows all that is hidden, and may be empty."""
    stretches: list[Stretch] = []
    waiting: list[Step] = []
    for step in code:
        if not step.has_secrets:
            waiting.append(step)
            continue
        if stretches and all(each.cell.is_test or only_defines(each) for each in waiting):
            stretches[-1].tests += [*waiting, step]
        elif step.expectations:
            stretches.append(Stretch([*waiting, step]))
        else:
            stretches.append(Stretch(waiting, [step]))
        waiting = []
    return [*stretches, Stretch(waiting)]


def only_defines(step: Step) -> bool:
    """Whether the cell calls nothing, and so should take no time and show nothing."""
    return _only_defines(step.cell.source)


@functools.lru_cache(maxsize=256)
def _only_defines(source: str) -> bool:
    def is_definition(node: ast.stmt) -> bool:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            return not any(isinstance(part, ast.Call) for part in ast.walk(node))
        return isinstance(node, (*_DEFINITIONS, ast.Import, ast.ImportFrom, ast.Pass))

    tree = parse(source)
    return tree is not None and all(map(is_definition, tree.body))


def footprint(stretch: Stretch, code: Sequence[Step]) -> Footprint | None:
    """None if the tests could affect later cells other than through the notebook's names."""
    if any(_patches_something(s.cell.source) for s in stretch.tests if s.runs_hidden_code):
        return None
    # A judged test's hidden part never runs here.
    sources = [step.released if step.expectations else step.cell.source for step in stretch.tests]
    found = [statement for source in sources for statement in statements(source)]
    # What they read before they set it, they may have changed in place, and so under other names.
    inputs, own = set[str](), set[str]()
    for read, written in map(_first_uses, sources):
        inputs |= read - own
        own |= written - inputs
    last = [*stretch.work, *stretch.tests][-1]
    end = next(index for index, step in enumerate(code) if step is last) + 1
    leftovers = own - _read_by_functions(code[:end])
    overwritten = set[str]()
    for step in code[end:]:
        read, written = _first_uses(step.cell.source)
        leftovers = overwritten.copy() if read & READ_ANY_NAME else leftovers - (read - overwritten)
        overwritten |= leftovers & written
    return Footprint(sorted((used_by(found) | bound_by(found)) - leftovers), leftovers)


@functools.lru_cache(maxsize=256)
def _patches_something(source: str) -> bool:
    """A test may replace a library's function, to forbid it or to count its calls."""
    tree = parse(source)
    return tree is None or any(
        isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
        for node in walk(tree)
    )


def _read_by_functions(code: Sequence[Step]) -> set[str]:
    """A function reads the notebook's names whenever it is called, which may be much later."""
    return {name for step in code for name in _read_later(step.cell.source)}


@functools.lru_cache(maxsize=256)
def _read_later(source: str) -> set[str]:
    nodes = walk(parse(source) or ast.Pass())
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda))
    return {name for function in functions for name in _outer_names(function)}


@functools.lru_cache(maxsize=256)
def _first_uses(source: str) -> tuple[set[str], set[str]]:
    """The names that a cell reads before it sets them, and those that it sets first."""
    read, written = set[str](), set[str]()
    tree = parse(source)
    if tree is None:
        return (set(READ_ANY_NAME) if is_past_limits(source) else read), written
    for name, is_read in _uses(tree):
        if name not in read and name not in written:
            (read if is_read else written).add(name)
    return read, written


def _uses(tree: ast.AST) -> Iterator[tuple[str, bool]]:
    """Each use of a name in the order of running, and whether it reads the name."""
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        parts = list(ast.iter_child_nodes(node))
        match node:
            case ast.Name(name, context):
                yield name, not isinstance(context, ast.Store)
            case ast.AugAssign(ast.Name(name)):
                yield name, True
            case ast.Assign(value=first) | ast.AnnAssign(value=ast.expr() as first):
                parts.insert(0, first)
            case ast.For(iter=first):
                parts.insert(0, first)
            case _ if isinstance(node, _SCOPES) or magic_of(node):
                yield from ((name, True) for name in _outer_names(node))
                parts = []
        pending += reversed(parts)


def _outer_names(scope: ast.AST) -> set[str]:
    """The names that a function, a comprehension or a magic reads, less its own variables."""
    read, own, declared = set[str](), set[str](), set[str]()
    for node in walk(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                own.add(name)
            case ast.Name(name):
                read.add(name)
            case ast.Global(names):
                declared.update(names)
            case ast.comprehension(iter=ast.Name(name)):  # as in `[x for x in x]`
                declared.add(name)
    return (read - own) | declared
