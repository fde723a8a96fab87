"""Whatever a student's answer gives, reduced to plain numbers, text and labels."""

import hashlib
import itertools
import math
import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_NUMBERS = 200_000
MAX_ITEMS = 1000  # in a sequence whose items differ in shape
MAX_REPEATED_ITEMS = 20_000  # in all the results of a random answer on one input
MAX_TEXTS = 50_000  # with the single numbers among them
MAX_DEPTH = 6
MAX_LABEL = 200  # characters
MAX_TEXT = 1000

DICT, SERIES, FRAME = "dict", "Series", "DataFrame"
DATES, FLOATS, TEXT = "dates", "floats", "text"
_DTYPES = {  # by the words of `pandas.api.types.infer_dtype`
    "datetime64": DATES,
    "datetime": DATES,
    "date": DATES,
    "floating": FLOATS,
    "integer": "integers",
    "boolean": "truth values",
    "categorical": "categories",
    "string": TEXT,
}


@dataclass(frozen=True)
class Other:
    """Something that is not numbers or text. It equals no expected value."""

    kind: str


@dataclass(frozen=True)
class Labelled:
    """A dict, a Series, or a DataFrame as one Series for each column."""

    kind: str
    labels: list[str]  # empty if pandas merely numbered the items
    items: "Array | list[Value]"
    # Of a Series:
    name: str = ""
    dtype: str = ""  # what its cells are, such as "dates"
    label_dtype: str = ""  # and its labels. In a key's result: empty unless it counts
    numbered: bool = False  # its labels are whole numbers with no name, as row numbers are
    # Set only in a key's result:
    ordered: bool = False  # the order of the items counts
    same_ties: bool = False  # even where they are equal
    typed: bool = False  # the `dtype` counts
    row_key: Sequence[str] = ()  # the columns by which a DataFrame's numbered rows are matched

    @property
    def keys(self) -> list[str]:
        return self.labels or [str(number) for number in range(len(self.items))]


Array: TypeAlias = NDArray[np.float64]
Value: TypeAlias = "float | str | Array | list[Value] | Labelled | Other | None"
"""A list stands for a sequence of texts, or of items that differ in shape."""


def plain(thing: Any, depth: int = 0) -> Value:
    """Reduce lists, tuples, matrices, tables and numbers of any type to a `Value`."""
    if isinstance(thing, Iterator | range | MappingView):  # This may run the student's code.
        thing = list(itertools.islice(thing, MAX_NUMBERS + 1))  # type: ignore[arg-type]
    try:
        return _reduced(thing, depth)
    except Exception:  # Failing to read a result must not pass for an error in the answer.
        return Other(type(thing).__name__)


def _reduced(thing: Any, depth: int) -> Value:
    if thing is None or isinstance(thing, Other | Labelled):
        return thing
    if isinstance(thing, str):
        return _shortened(str(thing), MAX_TEXT)
    if depth > MAX_DEPTH or isinstance(thing, set | bytes):
        return Other(type(thing).__name__)
    if _has_labels(thing):
        return _within_limits(_labelled(thing, depth))
    if isinstance(thing, list | tuple) and any(map(_has_labels, thing[:MAX_ITEMS])):
        return _sequence(thing[: MAX_ITEMS + 1], depth)
    try:
        array = np.asarray(_for_numpy(thing))
    except ValueError:  # items of different shapes
        return _sequence(itertools.islice(thing, MAX_TEXTS + MAX_ITEMS + 1), depth)
    if is_too_large(array.shape):
        return Other("very large array")
    if array.dtype.kind == "c":
        if (np.abs(array.imag) > 1e-12 * np.abs(array).max(initial=0)).any():
            return Other("complex")
        array = array.real
    if array.dtype.kind in "biuf":
        return float(array) if array.ndim == 0 else np.array(array, dtype=np.float64)
    if array.ndim:  # NumPy would turn the numbers in a list that also holds text into text.
        return _sequence(thing if isinstance(thing, list | tuple) else array, depth)
    if array.dtype.kind == "U":  # as `np.where` gives for one condition
        return _reduced(array.item(), depth)
    if array.dtype.kind in "Mm" or hasattr(thing, "isoformat") or isinstance(thing, timedelta):
        return label_of(thing)
    return float(thing)  # a Fraction, a Decimal or a SymPy number


def _for_numpy(thing: Any) -> Any:
    """What `np.asarray` would refuse or misread: tensors, sparse matrices and masked arrays."""
    if is_tensor(thing):
        tensor = thing.detach().cpu()
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    if isinstance(thing, list | tuple) and "torch" in sys.modules:
        return [_for_numpy(item) for item in thing]
    if isinstance(thing, np.ma.MaskedArray):
        return np.ma.filled(thing.astype(float), math.nan)
    if hasattr(thing, "toarray") and not is_too_large(thing.shape):
        return thing.toarray()
    return thing


def _shortened(text: str, limit: int) -> str:
    """A digest stands for the end of a long text, so that all of it is compared."""
    if len(text) <= limit:
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
    return text[: limit - len(digest)] + digest


def is_tensor(thing: Any) -> bool:
    """Whether it is one of PyTorch's. Asking does not import PyTorch."""
    return isinstance(thing, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_pandas(thing: Any) -> bool:
    """Whether it is a Series or a DataFrame. Asking does not import pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(thing, pandas.Series | pandas.DataFrame)


def label_of(key: Any) -> str:
    """A label as text, which is the same for 1 and 1.0, and for each type of date."""
    if isinstance(key, tuple):
        text = ", ".join(map(label_of, key))
    elif isinstance(key, numbers.Real) and not isinstance(key, numbers.Integral):
        text = f"{float(key):.15g}"
    elif isinstance(key, np.datetime64):
        text = label_of(key.astype("datetime64[us]").item())
    elif isinstance(key, timedelta | np.timedelta64):
        text = f"{key / np.timedelta64(1, 's'):.15g} s"
    elif hasattr(key, "isoformat"):
        text = key.isoformat().removesuffix("T00:00:00")
    else:
        text = str(key)
    return _shortened(text, MAX_LABEL)


def _has_labels(thing: Any) -> bool:
    return isinstance(thing, Mapping | Labelled) or is_pandas(thing)


def _labelled(thing: Any, depth: int) -> Value:
    if is_too_large(getattr(thing, "shape", [len(thing)])):
        return Other("very large table")
    if isinstance(thing, Mapping):
        entries = (math.nan if entry is None else entry for entry in thing.values())
        return Labelled(DICT, [label_of(key) for key in thing], _gather(entries, depth))
    if thing.ndim == 2:
        columns = itertools.islice(thing.items(), MAX_ITEMS + 1)
        return Labelled(FRAME, _labels(thing.columns), _gather((c for _, c in columns), depth))
    items: Array | list[Value]
    if isinstance(thing.dtype, np.dtype) and thing.dtype.kind in "biuf":
        items = np.array(thing, dtype=np.float64)
    else:
        gaps = zip(thing, thing.isna(), strict=True)
        items = _gather((math.nan if gap else cell for cell, gap in gaps), depth)
    return Labelled(
        SERIES,
        _labels(thing.index),
        items,
        name="" if thing.name is None else label_of(thing.name),
        dtype=_dtype(thing),
        label_dtype=_dtype(thing.index),
        numbered=thing.index.name is None and thing.index.dtype.kind in "iu",
    )


def _dtype(column: Any) -> str:
    return _DTYPES.get(sys.modules["pandas"].api.types.infer_dtype(column), "objects")


def _labels(index: Any) -> list[str]:
    is_numbered = index.name is None and index.dtype.kind in "iu"
    if is_numbered and np.array_equal(index, np.arange(len(index))):
        return []
    return [label_of(key) for key in index]


def _gather(things: Iterable[Any], depth: int) -> "Array | list[Value]":
    items = [plain(thing, depth + 1) for thing in things]
    return np.array(items) if all(isinstance(item, float) for item in items) else items


def _sequence(things: Iterable[Any], depth: int) -> Value:
    return _within_limits(_gather(things, depth))


def _within_limits(value: Value) -> Value:
    return Other("very long sequence") if has_too_many_items(value, MAX_ITEMS) else value


def has_too_many_items(value: Value, most: int = MAX_REPEATED_ITEMS) -> bool:
    """Whether comparing it item by item would take too long."""
    pending, simple, compound = [value], 0, 0
    while pending:
        item = pending.pop()
        if isinstance(item, Labelled):
            pending.append(item.items)
        elif isinstance(item, list):
            inner = [each for each in item if not isinstance(each, str | float)]
            simple += len(item) - len(inner)
            compound += len(inner)
            pending += inner
        if simple > MAX_TEXTS or compound > most:
            return True
    return False


def is_too_large(shape: Sequence[int]) -> bool:
    """An empty array can still have too many rows to loop over."""
    return math.prod(max(1, length) for length in shape) > MAX_NUMBERS


def items_of(value: Value) -> Value:
    """A dict's or a table's items, without their labels. Any other value as it is."""
    return value.items if isinstance(value, Labelled) else value


def cells(value: Value) -> Iterator[Value]:
    """Each number and text in a value, in order, and each thing that could not be read."""
    if isinstance(value, Labelled):
        yield from cells(value.items)
    elif isinstance(value, list):
        for item in value:
            yield from cells(item)
    elif isinstance(value, np.ndarray):
        yield from value.ravel().tolist()
    else:
        yield value


def form(value: Value) -> str:
    """What kind of thing it is, in words."""
    if isinstance(value, np.ndarray) and value.size != 1:
        return f"{len(value)} numbers" if value.ndim == 1 else f"an array of shape {value.shape}"
    if isinstance(value, list):
        return f"a sequence of {len(value)} item{'' if len(value) == 1 else 's'}"
    if isinstance(value, Labelled):
        return f"a {value.kind}"
    if isinstance(value, Other):
        return f"a value of type `{value.kind[:40]}`"
    return "`None`" if value is None else "text" if isinstance(value, str) else "one number"


def show(value: Value) -> str:
    """A value as short text, for a hint."""
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, Other):
        return f"<{value.kind[:40]}>"
    if isinstance(value, Labelled):
        pairs = zip(value.keys[:13], value.items, strict=False)
        return _listed([f"{label}: {show(plain(item))}" for label, item in pairs], "{}")
    if isinstance(value, np.ndarray | list):
        return _listed([show(plain(item)) for item in value[:13]], "[]")
    return repr(value)


def _listed(items: list[str], brackets: str) -> str:
    shown = [*items[:12], "..."] if len(items) > 12 else items
    text = brackets[0] + ", ".join(shown) + brackets[1]
    return text if len(text) <= 400 else text[:400] + " ..."
