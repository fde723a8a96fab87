"""A long run of the state machine: python -m tests.gradebook.machine.long_run SECONDS SEED."""

import itertools
import sys
import tempfile
import time
from pathlib import Path

from tests.gradebook.machine import faults, model
from tests.gradebook.machine.machine import (
    ANA,
    BOB,
    CY,
    EVERY_STEP,
    TermMachine,
    counts,
    run_terms,
    term_begun,
)
from tests.gradebook.machine.model import ITEM, Work


def _interrupt_each_command_at_every_step(kind):
    term, fault, work = TermMachine(), (kind, EVERY_STEP), Work("2 * x", model.TEXTS[1])
    term.mark_in_formgrader("lms", BOB, "code", 0.25)
    term.resubmit([ANA, CY], work, 1, fault)
    term.collect_folder({ANA: "x", CY: "x"}, False, fault)
    term.rename_question("lms", "text", 1)
    term.grade("lms", fault)
    term.mark_at_desk("lms", CY, "text", ITEM, fault)
    term.change_rubric("lms", 2, fault)
    term.export("lms", fault)
    term.submit_and_watch([(ANA, work), (CY, work)], fault)
    term.rename_week("plain", fault)
    term.teardown()


def _long_run(seconds, first_seed):
    end = time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as folder, term_begun(Path(folder)):
        for kind in faults.KINDS:
            _interrupt_each_command_at_every_step(kind)
            print(f"After a {kind} at every step: {dict(counts)}", flush=True)
        for number in itertools.count(first_seed):
            if time.monotonic() > end:
                break
            try:
                run_terms(number, terms=8, steps=30)
            finally:
                print(f"Up to seed {number}: {dict(counts)}", flush=True)


if __name__ == "__main__":
    _long_run(int(sys.argv[1]), int(sys.argv[2]))
