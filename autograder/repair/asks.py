"""What a template asks for in each code answer, worked out once from its solution and stub."""

import functools
from collections import Counter
from dataclasses import dataclass

from autograder.notebooks.cells import Template
from autograder.repair.statements import Statement, bound_by, statements, words_in


@dataclass(frozen=True)
class Ask:
    """What one code answer is asked to provide."""

    slot: int
    names: frozenset[str]  # what the answer must define
    functions: frozenset[str]  # those of the names that are functions or classes
    unique: frozenset[str]  # those that no other cell of the template defines
    stub: frozenset[tuple[str, ...]]  # the lines of each of the stub's statements
    to_replace: frozenset[tuple[str, ...]]  # those of them that the solution lacks

    def is_placeholder(self, statement: Statement) -> bool:
        """Whether the statement only holds the place of an answer."""
        return statement.empty or statement.code_lines in self.to_replace

    def work(self, source: str) -> list[Statement]:
        """The statements that the student wrote."""
        return [s for s in statements(source) if not s.empty and s.code_lines not in self.stub]

    def filled(self, source: str) -> set[str]:
        """Which of the names asked for this code defines."""
        return bound_by(s for s in self.work(source) if s.kind != "import") & self.names


def asks_of(template: Template) -> dict[int, Ask]:
    """What each code answer asks for, by its slot."""
    return _asks(
        tuple(
            (solved.source, stub.source, stub.is_answer) if stub.cell_type == "code" else None
            for solved, stub in zip(
                template.with_solutions, template.with_hidden_tests, strict=True
            )
        )
    )


@functools.lru_cache(maxsize=64)
def _asks(cells: tuple[tuple[str, str, bool] | None, ...]) -> dict[int, Ask]:
    code = {slot: cell for slot, cell in enumerate(cells) if cell}
    definers = Counter(
        name for solved, _, _ in code.values() for name in bound_by(statements(solved))
    )
    asks = {}
    mentioned_later: set[str] = set()
    for slot, (solved, stub, is_answer) in reversed(code.items()):
        if is_answer:
            given = frozenset(statement.code_lines for statement in statements(stub))
            solution = [
                s for s in statements(solved) if s.code_lines not in given and s.kind != "import"
            ]
            # Other names are steps of the model answer, which a student need not share.
            names = bound_by(solution) & (mentioned_later | bound_by(statements(stub)))
            functions = names & bound_by(s for s in solution if s.kind == "definition")
            asks[slot] = Ask(
                slot,
                frozenset(names),
                frozenset(functions),
                frozenset(functions | {name for name in names if definers[name] == 1}),
                given,
                given - {statement.code_lines for statement in statements(solved)},
            )
        mentioned_later |= words_in(stub)
    return dict(reversed(asks.items()))
