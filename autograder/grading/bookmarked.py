"""The two passes of a notebook whose hidden tests are all judged, in one process.

Such a test only calls an answer. So the open pass sets a bookmark at each, and once it has gathered
every output and file, the hidden pass tries the answer as it stood at its bookmark.
"""

import pickle
from collections.abc import Sequence

import msgspec

from autograder.checks.selfcheck.questions.calls import Input, Outcome
from autograder.checks.selfcheck.values.comparing import close
from autograder.execution.parent.session import Halt, Session
from autograder.execution.protocol.messages import TryAnswer, pack
from autograder.grading.step_runner import StepRunner
from autograder.grading.steps import Step

_NO_ARGUMENTS = Input(pickled=pickle.dumps(()))
_ROUNDING = 1e-12  # A sum can depend on where its array lies in memory.


def needs_no_copies(steps: Sequence[Step]) -> bool:
    """Whether no hidden code runs, and a public example can vouch for each bookmark."""
    return not any(
        step.runs_hidden_code or (_has_hidden_arguments(step) and not step.inputs(public=True))
        for step in steps
    )


class BookmarkedRun:
    """Fills in the steps of a notebook that `needs_no_copies`."""

    def __init__(self, session: Session, steps: Sequence[Step]) -> None:
        self._session, self._runner = session, StepRunner(session)
        self._code = [step for step in steps if step.cell.cell_type == "code"]
        self._bookmarks: dict[int, int] = {}  # by the step's place in `_code`

    def open_pass(self) -> None:
        """Run the cells as released."""
        for place, step in enumerate(self._code):
            self._runner.show(step)
            if not _has_hidden_arguments(step):  # as with a value or a choice
                self._runner.judge(step)
            elif step.expectations and isinstance(step.public, Sequence):
                self._bookmarks[place] = self._session.bookmark(step.expectations.name)

    def hidden_pass(self) -> None:
        """Try the hidden inputs. Cells run again only up to the last bookmark that did not hold."""
        end = 0
        for place, bookmark in self._bookmarks.items():
            step = self._code[place]
            step.hidden = self._try_at(bookmark, step)
            if step.hidden is None:
                end = place + 1
        if end:
            self._session.start_again()
            self._runner.renew_room()
            for step in self._code[:end]:
                self._runner.score(step)

    def _try_at(self, bookmark: int, step: Step) -> Sequence[Outcome] | Halt | None:
        """A bookmark cannot see into libraries, so the first example must give what it gave."""
        assert step.expectations and isinstance(step.public, Sequence)
        inputs = [step.inputs(public=True)[0], *step.inputs(public=False)]
        reply = self._session.try_answer(
            TryAnswer(step.expectations.probe.pickled, inputs, bookmark)
        )
        if not isinstance(reply, Sequence):
            return reply
        return reply[1:] if _are_alike(reply[0], step.public[0]) else None


def _has_hidden_arguments(step: Step) -> bool:
    return any(given != _NO_ARGUMENTS for given in step.inputs(public=False))


def _are_alike(now: Outcome, then: Outcome) -> bool:
    if now.error or then.error:
        return now.error == then.error
    now_sent, then_sent = (msgspec.msgpack.encode(pack(each).value) for each in (now, then))
    return now_sent == then_sent or close(now.value, then.value, _ROUNDING, 0)
