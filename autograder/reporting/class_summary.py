"""What a class's results say, question by question."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.gradebook.marks.marks import Item
from autograder.gradebook.term.scorecards import QuestionScore, Scorecard
from autograder.grading.results import Finding, Question
from autograder.notebooks.cells import QuestionKey

FAILING_SHARE = 0.8  # of those who tried
AGREEING_SHARE = 2 / 3
FEWEST_FOR_ALERT = 3  # students
MOST_BARS = 21


@dataclass(frozen=True)
class AnswerGroup:
    """Students whose answers to one question are wrong in the same way."""

    question: Question  # the first student's
    finding: Finding | None
    students: list[str]


@dataclass(frozen=True)
class MissedItem:
    """Students who lack one item of a question's rubric, or had it deducted."""

    question: Question
    item: Item
    students: list[str]


@dataclass(frozen=True)
class QuestionSummary:
    question: Question
    outcomes: Counter[str]  # "full", "part", "none", "blank" and "waiting"
    pass_rate: float | None  # None until there is something to go by
    mean: float | None
    mistakes: list[AnswerGroup]
    unrecognised: list[AnswerGroup]
    alert: str


@dataclass(frozen=True)
class Distribution:
    automatic_only: bool  # written answers are left out until all of them are marked
    maximum: float
    step: float
    bars: list[int]  # bar i counts the scores from i steps up to, but not including, i + 1
    median: float
    mean: float


def outcome(mark: QuestionScore) -> str:
    """How an answer went, in a word: waiting, full, part, none or blank."""
    if mark.waiting or mark.score is None:
        return "waiting"
    if mark.score >= mark.question.points:
        return "full"
    if mark.score > 0:
        return "part"
    return "none" if mark.question.answered else "blank"


def _lost_marks(mark: QuestionScore) -> bool:
    """Whether the student tried the question and got less than full marks."""
    return outcome(mark) in ("part", "none")


def distribution(graded: Sequence[Scorecard]) -> Distribution | None:
    """Scores before late penalties. Work in review has no score to trust, and is left out."""
    trusted = [scorecard for scorecard in graded if not scorecard.review]
    automatic_only = any(scorecard.unmarked for scorecard in trusted)
    maximum, scores = 0.0, []
    for scorecard in trusted:
        marks = [mark for mark in scorecard.marks if mark.question.automatic or not automatic_only]
        maximum = maximum or sum(mark.question.points for mark in marks)
        scores.append(round(sum(mark.score or 0 for mark in marks), 6))
    if not maximum:
        return None
    if not automatic_only and (full_marks := trusted[0].full_marks):
        maximum, scores = full_marks, [scorecard.score for scorecard in trusted]
    top = max(maximum, *scores)  # extra credit can pass the maximum
    size = 10 ** math.floor(math.log10(top / MOST_BARS))
    steps = (factor * size for factor in (1, 2, 5, 10, 20))
    step = next(step for step in steps if top / step < MOST_BARS)
    filled = Counter(math.floor(round(max(score, 0) / step, 6)) for score in scores)
    bars = [filled[bar] for bar in range(math.floor(round(top / step, 6)) + 1)]
    median, mean = statistics.median(scores), statistics.fmean(scores)
    return Distribution(automatic_only, maximum, step, bars, median, mean)


def summarise_questions(graded: Sequence[Scorecard]) -> list[QuestionSummary]:
    """How the class did on each question, with its wrong answers in groups."""
    marks: dict[QuestionKey, dict[str, QuestionScore]] = defaultdict(dict)
    for scorecard in graded:
        for mark in scorecard.marks:
            marks[mark.question.key][scorecard.student] = mark
    return [_summarise(by_student) for by_student in marks.values()]


def _summarise(marks: dict[str, QuestionScore]) -> QuestionSummary:
    outcomes = {student: outcome(mark) for student, mark in marks.items()}
    scores = [marks[student].score or 0 for student in marks if outcomes[student] != "waiting"]
    mistakes: dict[str, AnswerGroup] = {}
    unrecognised: dict[str, AnswerGroup] = {}
    for student, mark in marks.items():
        question = mark.question
        was_tested = question.automatic and question.score is not None
        if not was_tested or not _lost_marks(mark):
            continue
        named = {finding.mistake: finding for finding in question.findings if finding.mistake}
        for name, finding in named.items():
            mistakes.setdefault(name, AnswerGroup(question, finding, [])).students.append(student)
        if question.behaviour or not named:
            unnamed = next((finding for finding in question.findings if not finding.mistake), None)
            group = unrecognised.setdefault(question.behaviour, AnswerGroup(question, unnamed, []))
            group.students.append(student)
    tally = Counter(outcomes.values())
    if tally["waiting"] and len(scores) == tally["blank"]:
        scores = []  # blanks get their zero at once, and alone say nothing of the rest
    question = next(iter(marks.values())).question
    alike = [*mistakes.values(), *(group for behaviour, group in unrecognised.items() if behaviour)]
    return QuestionSummary(
        question,
        tally,
        tally["full"] / len(scores) if scores else None,
        statistics.fmean(scores) if scores else None,
        commonest_first(mistakes.values()),
        commonest_first(unrecognised.values()),
        _alert(tally, commonest_first(alike)) if question.automatic else "",
    )


def commonest_first(groups: Iterable[AnswerGroup]) -> list[AnswerGroup]:
    """The groups, from most students to fewest."""
    return sorted(groups, key=lambda group: -len(group.students))


def _alert(outcomes: Counter[str], groups: list[AnswerGroup]) -> str:
    """Why the test may be wrong, if the class's results suggest so."""
    failed = outcomes["part"] + outcomes["none"]
    tried = failed + outcomes["full"]
    agreeing = len(groups[0].students) if groups else 0
    if agreeing >= max(FEWEST_FOR_ALERT, AGREEING_SHARE * tried):
        finding = groups[0].finding
        name = f" ({finding.mistake})" if finding and finding.mistake else ""
        return (
            f"{agreeing} of the {tried} who tried it agree on one other answer{name}. "
            "Check that the reference does what the question asks."
        )
    if failed >= max(FEWEST_FOR_ALERT, FAILING_SHARE * tried):
        return (
            f"{failed} of the {tried} who tried it lost marks. "
            "Check that the question states all that the test demands."
        )
    if outcomes["blank"] >= max(FEWEST_FOR_ALERT, FAILING_SHARE * (tried + outcomes["blank"])):
        return (
            f"{outcomes['blank']} of {tried + outcomes['blank']} left it blank. "
            "Check that it was in the notebook that they got."
        )
    return ""


def sections_for(mark: QuestionScore, cited: Mapping[QuestionKey, list[str]]) -> list[str]:
    """Where the student should read: a mistake's own section, or for a missed item the prompt's."""
    if mark.by_hand and outcome(mark) == "full":
        return []
    sections = [finding.section for finding in mark.question.findings if finding.section]
    if mark.missed and not mark.waiting:
        sections += cited.get(mark.question.key, [])
    return sections


def sections_to_revisit(
    graded: Sequence[Scorecard], cited: Mapping[QuestionKey, list[str]]
) -> list[tuple[str, int]]:
    """Lecture sections, by how many students who tried were sent to each."""
    students: Counter[str] = Counter()
    for scorecard in graded:
        wrong = filter(_lost_marks, scorecard.marks)
        students.update({section: 1 for mark in wrong for section in sections_for(mark, cited)})
    return students.most_common()


def missed_items(graded: Sequence[Scorecard]) -> list[MissedItem]:
    """The rubrics' items that cost marks, from most students to fewest."""
    found: dict[tuple[QuestionKey, int], MissedItem] = {}
    for scorecard in graded:
        for mark in filter(_lost_marks, scorecard.marks):
            for item in mark.missed:
                key = mark.question.key, item.id
                missed = found.setdefault(key, MissedItem(mark.question, item, []))
                missed.students.append(scorecard.student)
    return sorted(found.values(), key=lambda missed: -len(missed.students))
