"""One student's notebook, cut at the instructor's headings, with each result in its place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import msgspec
from markupsafe import Markup

from autograder.gradebook.term.scorecards import QuestionScore
from autograder.grading.results import LISTED_FILE, Finding, ShownCell
from autograder.notebooks.cells import Cell, QuestionKey
from autograder.notebooks.markup import comment_html
from autograder.notebooks.maths import Typesetter
from autograder.notebooks.rendering import outputs_html, source_html
from autograder.reporting.class_summary import outcome
from autograder.reporting.headings import split_at_headings
from autograder.workspace.files import Files

_SELFCHECK = re.compile(r"\s*selfcheck\(.*\)\s*")


@dataclass(frozen=True)
class Result:
    """A mark as its student sees it."""

    mark: QuestionScore
    title: Markup
    number: int
    comments: list[str]  # on the question, or on the answer cell that its test checks

    @property
    def state(self) -> str:
        return outcome(self.mark)

    @property
    def findings(self) -> list[Finding]:
        overruled = self.mark.by_hand and self.state == "full"
        return [] if overruled else self.mark.question.findings


@dataclass(frozen=True)
class Block:
    kind: Literal["prose", "given", "answer", "added", "test"]
    html: Markup
    outputs: str = ""
    result: Result | None = None
    comment: str = ""
    is_code: bool = False


@dataclass
class Section:
    heading: Markup
    blocks: list[Block] = field(default_factory=list)

    @property
    def results(self) -> list[Result]:
        return [block.result for block in self.blocks if block.result]

    @property
    def worth_reading(self) -> bool:
        """Whether it has more to say than "full marks"."""
        if any(result.state != "full" or result.mark.remarks for result in self.results):
            return True
        outputs = "".join(block.outputs for block in self.blocks)
        has_comment = any(block.comment for block in self.blocks)
        return has_comment or "<img" in outputs or 'class="printed error"' in outputs


class NotebookRenderer:
    """Renders one notebook for a whole class, and what the instructor wrote only once."""

    def __init__(self, name: str, files: Files) -> None:
        self._name = name
        self._files = files
        self._typesetter = Typesetter()
        self._given: dict[tuple[str, str], list[tuple[Markup, Markup]]] = {}

    def sections(
        self,
        cells: list[ShownCell],
        results: Mapping[QuestionKey, Result],
        comments: Mapping[QuestionKey, str],
    ) -> list[Section]:
        """Lay the notebook out in sections, with each result and comment beside its cell."""
        sections = [Section(Markup())]
        unplaced = {key: result for key, result in results.items() if key[0] == self._name}
        unsaid = {key: text for key, text in comments.items() if key[0] == self._name}
        for shown in cells:
            cell, key = shown.cell, (self._name, shown.cell.grade_id)
            if file_name := cell.metadata.get(LISTED_FILE):
                block = Block("prose", source_html(cell, self._typesetter))
                sections.append(Section(Markup.escape(file_name), [block]))
                continue
            is_prose = shown.role == "given" and cell.cell_type != "code"
            for heading, html in self._parts(shown):
                if heading:
                    sections.append(Section(heading))
                if is_prose:
                    sections[-1].blocks.append(Block("prose", html))
            # The finding says all that a bare call of `selfcheck` would.
            silent = is_prose or (shown.role == "test" and _SELFCHECK.fullmatch(cell.source))
            block = Block(
                "prose" if silent else shown.role,
                Markup() if silent else html,
                outputs_html(cell.outputs, self._typesetter),
                unplaced.pop(key, None),
                self.typed_html(unsaid.pop(key, "")),
                cell.cell_type == "code",
            )
            sections[-1].blocks.append(block)
        # A notebook that could not be read has no cells, but may have been marked by hand.
        for key in {**unplaced, **unsaid}:
            result = unplaced.get(key)
            block = Block("prose", Markup(), "", result, self.typed_html(unsaid.get(key, "")))
            sections.append(Section(result.title if result else Markup.escape(key[1]), [block]))
        return [section for section in sections if section.blocks]

    def typed_html(self, text: str) -> Markup:
        """A marker's words, in which the macros that this notebook defines can be used."""
        return comment_html(text, self._typesetter) if text else Markup()

    def _parts(self, shown: ShownCell) -> list[tuple[Markup, Markup]]:
        """The cell's source as (heading, HTML): only the instructor's Markdown has headings."""
        cell = shown.cell
        if shown.role in ("answer", "added"):
            return [(Markup(), source_html(cell, self._typesetter))]
        content = (cell.cell_type, cell.source)
        if content not in self._given:
            pieces = split_at_headings(cell.source) if cell.cell_type == "markdown" else None
            self._given[content] = [
                (heading, self._given_html(msgspec.structs.replace(cell, source=text)))
                for heading, text in pieces or [(Markup(), cell.source)]
            ]
        return self._given[content]

    def _given_html(self, cell: Cell) -> Markup:
        return source_html(cell, self._typesetter, self._files.get, trusted=True)
