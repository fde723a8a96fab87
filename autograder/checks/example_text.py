"""An example that is given as objects, written as the text that students see and run."""

import datetime
import math
from typing import Any

import numpy as np

from autograder.checks.selfcheck.values.arguments import Call
from autograder.checks.selfcheck.values.plain import is_pandas, is_tensor
from autograder.checks.specification import Code
from autograder.errors import CourseError


def example_text(example: Any) -> str:
    """What stands between the call's brackets. A tuple or a `Call` holds several arguments."""
    if isinstance(example, str):
        return example.strip().removesuffix(",")
    arguments = example if isinstance(example, tuple) else (example,)
    keywords = example.keywords if isinstance(example, Call) else {}
    named = [f"{name}={_source(value)}" for name, value in keywords.items()]
    return ", ".join([*map(_source, arguments), *named])


def _source(thing: Any) -> str:
    if isinstance(thing, Code):
        return thing.text
    if isinstance(thing, np.generic) and thing.dtype.kind in "biufU":
        thing = thing.item()
    if isinstance(thing, float) and not math.isfinite(thing):
        return repr(thing).replace("nan", "np.nan").replace("inf", "np.inf")
    if thing is None or isinstance(thing, int | float | str | range):
        return repr(thing)
    if isinstance(thing, datetime.date):
        return f"pd.Timestamp({thing.isoformat()!r})" + (
            "" if hasattr(thing, "hour") else ".date()"
        )
    if isinstance(thing, list):
        return f"[{', '.join(map(_source, thing))}]"
    if isinstance(thing, tuple):
        return f"({', '.join(map(_source, thing))}{',' if len(thing) == 1 else ''})"
    if isinstance(thing, dict):
        return "{" + ", ".join(f"{_source(k)}: {_source(v)}" for k, v in thing.items()) + "}"
    if isinstance(thing, np.ndarray):
        return _array(thing)
    if is_tensor(thing):
        tracked = ", requires_grad=True" if thing.requires_grad else ""
        return f"torch.tensor({_source(thing.tolist())}, dtype={thing.dtype}{tracked})"
    if is_pandas(thing):
        return _table(thing)
    if isinstance(thing, np.random.Generator):
        seed = getattr(thing.bit_generator.seed_seq, "entropy", None)
        return f"np.random.default_rng({_source(seed)})"
    raise CourseError(
        f"an example holds a {type(thing).__name__}, which cannot be written out for students. "
        'Give that example as the text between the call\'s brackets, such as "np.ones(3), 0.5".'
    )


def _array(array: Any) -> str:
    items = (array.astype(str) if array.dtype.kind == "M" else array).tolist()
    if not array.size:
        return f"np.empty({array.shape}, '{array.dtype}')"
    dtype = "" if np.array(items).dtype == array.dtype else f", '{array.dtype}'"
    return f"np.array({_source(items)}{dtype})"


def _table(table: Any) -> str:
    options = ""
    if list(table.index) != list(range(len(table))) or any(table.index.names):
        name = tuple(table.index.names) if table.index.nlevels > 1 else table.index.name
        options = f", index=pd.Index({_column(table.index)}, name={_source(name)})"
    if table.ndim == 1:
        options += "" if table.name is None else f", name={_source(table.name)}"
        return f"pd.Series({_column(table)}{options})"
    columns = ", ".join(f"{_source(name)}: {_column(column)}" for name, column in table.items())
    return f"pd.DataFrame({{{columns}}}{options})"


def _column(column: Any) -> str:
    dtype = str(column.dtype)
    if dtype in ("int64", "float64", "bool", "object", "str"):
        return _source(column.tolist())
    write = str if column.dtype.kind in "Mm" else lambda cell: cell
    gaps = column.isna()
    items = _source([None if gap else write(cell) for cell, gap in zip(column, gaps, strict=True)])
    if dtype == "category":
        levels = _source(column.dtype.categories.tolist())
        return f"pd.Categorical({items}, {levels}, ordered={column.dtype.ordered})"
    return f"pd.array({items}, {dtype!r})"
