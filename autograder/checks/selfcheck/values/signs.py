"""Vectors that are right with either sign, such as eigenvectors."""

import numpy as np

from .comparing import numbers, refilled
from .labelled import rows_in
from .plain import FRAME, Labelled, Value

COLUMNS, ROWS = "columns", "rows"
_OPPOSED = -0.9  # a cosine. A vector that points elsewhere is wrong with either sign, and stays.


def with_signs_of(like: Value, value: Value, vectors: str) -> Value:
    """The value, with each of its `vectors` negated that points against the one in `like`."""
    pair = numbers(value, like)
    if pair is None or not len(pair[1]):
        return value
    shape: tuple[int, ...] = (-1,)
    axis = 0
    if isinstance(like, Labelled) and like.kind == FRAME:  # Its numbers come column by column.
        shape, axis = (-1, rows_in(like)), int(vectors == COLUMNS)
    elif isinstance(like, np.ndarray) and like.squeeze().ndim == 2:
        shape, axis = like.squeeze().shape, int(vectors == ROWS)
    given, wanted = (each.reshape(shape) for each in pair)
    with np.errstate(all="ignore"):
        lengths = np.linalg.norm(given, axis=axis) * np.linalg.norm(wanted, axis=axis)
        is_opposed = np.sum(given * wanted, axis=axis) < _OPPOSED * lengths
    if not is_opposed.any():
        return value
    return refilled(like, np.where(np.expand_dims(is_opposed, axis), -given, given).ravel())
