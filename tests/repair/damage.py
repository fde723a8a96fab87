"""Simulated accidents that befall a notebook. None destroys the student's work.

Each takes a `Victim`. Its cells carry a "role" that no accident removes and no file holds.
"""

import contextlib
import copy
import random
from dataclasses import dataclass

from tests.repair.notebooks import code, encoded, grade_id, notebook_of, text, zipped


@dataclass
class Victim:
    rng: random.Random
    notebook: dict
    stubs: dict

    @property
    def cells(self):
        return self.notebook["cells"]

    def pick(self, *roles):
        """The position of a cell with one of these roles. Raises IndexError if there is none."""
        return self.rng.choice([n for n, c in enumerate(self.cells) if c["role"] in roles])

    def take_work(self, *roles):
        """Put the stub back in an answer cell. Returns its position, and the work as a new cell."""
        position = self.pick(*roles)
        cell = self.cells[position]
        make = code if cell["role"] == "answer" else text
        work = make(cell["source"]) | {"role": "work"}
        cell.update(source=self.stubs[cell["name"]], role="stub")
        return position, work


def delete_a_cell(v):
    del v.cells[v.pick("test", "given", "prose", "stub")]


def duplicate_a_cell(v):
    position = v.pick("test", "answer", "essay", "prose")
    v.cells.insert(
        v.rng.choice([position, v.rng.randrange(len(v.cells))]), copy.deepcopy(v.cells[position])
    )


def keep_a_copy_of_the_stub(v):
    position = v.pick("answer", "essay")
    stub = copy.deepcopy(v.cells[position]) | {"source": v.stubs[v.cells[position]["name"]]}
    v.cells.insert(position + v.rng.randrange(2), stub | {"role": "stub"})


def keep_a_wrong_version(v):
    position = v.pick("answer")
    working = v.stubs[v.cells[position]["name"]].replace("raise NotImplementedError()", "wrong = 1")
    older = copy.deepcopy(v.cells[position]) | {"source": working, "role": "stub"}
    v.cells.insert(position + v.rng.randrange(3), older)


def move_a_cell(v):
    v.cells.insert(v.rng.randrange(len(v.cells)), v.cells.pop(v.rng.randrange(len(v.cells))))


def shuffle(v):
    v.rng.shuffle(v.cells)


def split_a_cell(v):
    position = v.pick("answer", "test", "given")
    cell, lines = v.cells[position], v.cells[position]["source"].strip().split("\n")
    cut = v.rng.choice(range(1, len(lines)))
    halves = [copy.deepcopy(cell) | {"source": "\n".join(p)} for p in (lines[:cut], lines[cut:])]
    for half in halves:
        half["role"] = "work"
    bare = v.rng.choice(halves)
    bare.pop("id", None)
    if v.rng.random() < 0.5:
        bare["metadata"] = {}
    v.cells[position : position + 1] = halves


def merge_with_the_test(v):
    position = v.pick("answer")
    if v.cells[position + 1]["role"] == "test":
        pair = v.cells[position : position + 2]
        merged = "\n\n".join(cell["source"] for cell in pair)
        v.cells[position : position + 2] = [v.rng.choice(pair) | {"source": merged, "role": "work"}]


def retype_a_cell(v):
    cell = v.cells[v.pick("answer", "essay", "test", "given")]
    cell["cell_type"] = v.rng.choice(["markdown", "raw"]) if cell["cell_type"] == "code" else "code"


def strip_one_cell(v):
    cell = v.rng.choice(v.cells)
    cell["metadata"] = {}
    cell.pop("id", None)


def strip_metadata(v):
    for cell in v.cells:
        cell["metadata"] = {}


def strip_ids(v):
    for cell in v.cells:
        cell.pop("id", None)


def renumber_ids(v):
    for number, cell in enumerate(v.cells):
        cell["id"] = str(number)


def gut_a_test(v):
    v.cells[v.pick("test")]["source"] = v.rng.choice(["", "pass", "# assert False"])


def answer_in_a_new_cell(v):
    position, work = v.take_work("answer", "essay")
    v.cells.insert(position + v.rng.randrange(3), work)


def answer_at_the_end(v):
    v.cells.append(v.take_work("answer", "essay")[1])


def answer_in_the_test(v):
    position, work = v.take_work("answer")
    test = next((cell for cell in v.cells[position:] if cell["role"] == "test"), None)
    if test is None:
        v.cells.append(work)
    else:
        parts = v.rng.sample([work["source"], test["source"]], 2)
        test.update(source="\n".join(parts), role="work")


def leave_the_raise(v):
    cell = v.cells[v.pick("answer")]
    cell["source"] += "\n" + v.stubs[cell["name"]].split("\n")[-1]


def add_scratch_work(v):
    scratch = v.rng.choice([code("trial = 3\ntrial"), code("1 / 0"), code(""), text("## Notes")])
    v.cells.insert(v.rng.randrange(len(v.cells)), scratch | {"role": "own"})


def come_from_colab(v):
    lines = ["from google.colab import drive\ndrive.mount('/content/drive')", "!pip install numpy"]
    cell = v.cells[v.pick("answer")]
    cell["source"] = f"{v.rng.choice(lines)}\n{cell['source']}"
    v.notebook["metadata"] = {"colab": {}, "kernelspec": {"name": "conda-env"}}


def forge_points(v):
    labels = {"grade": True, "grade_id": "bonus", "points": 50}
    forged = code("pass") | {"metadata": {"nbgrader": labels}, "role": "own"}
    v.cells.insert(v.rng.randrange(len(v.cells)), forged)


DAMAGES = [
    delete_a_cell,
    duplicate_a_cell,
    keep_a_copy_of_the_stub,
    keep_a_wrong_version,
    move_a_cell,
    shuffle,
    split_a_cell,
    merge_with_the_test,
    retype_a_cell,
    strip_one_cell,
    strip_metadata,
    strip_ids,
    renumber_ids,
    gut_a_test,
    answer_in_a_new_cell,
    answer_at_the_end,
    answer_in_the_test,
    leave_the_raise,
    add_scratch_work,
    come_from_colab,
    forge_points,
]


def _role(cell):
    if cell.is_answer:
        return "answer" if cell.cell_type == "code" else "essay"
    return "test" if cell.is_test else "given" if cell.cell_type == "code" else "prose"


def damaged(template, answers, seed, damages=None):
    """The files of a submission after one to five accidents, and the names of those."""
    rng = random.Random(seed)
    victim = Victim(
        rng, notebook_of(template, answers), {c.grade_id: c.source for c in template.released}
    )
    for cell, given in zip(victim.cells, template.released, strict=True):
        cell.update(role=_role(given), name=grade_id(cell))
    damages = damages or rng.choices(DAMAGES, k=rng.randint(1, 5))
    for damage in damages:
        with contextlib.suppress(IndexError):  # no cell is left that it could befall
            damage(victim)
    for cell in victim.cells:
        del cell["role"]
        cell.pop("name", None)
    name, content = f"{template.name}.ipynb", encoded(victim.notebook)
    blank = encoded(notebook_of(template, {}))
    files = rng.choice(
        [
            {name: content},
            {name: content, f".ipynb_checkpoints/{template.name}-checkpoint.ipynb": blank},
            {f"{name}.json": b"\xef\xbb\xbf" + content},
            {"my work/Copy of it (1).ipynb": content, name: blank},
            {"work.zip": zipped({f"week/{name}": content})},
        ]
    )
    return files, [damage.__name__ for damage in damages]
