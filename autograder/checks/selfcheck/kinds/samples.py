"""What is measured of each random result, and the test of whether two samples are alike."""

import itertools
import math
import zlib
from collections.abc import Iterator

import numpy as np

from ..values.comparing import close
from ..values.labelled import unlabelled
from ..values.plain import Array, Labelled, Value, cells, items_of, plain

_PLACES = 12  # the first numbers of an array, each of which is compared by itself
_COLUMNS = 3  # the first of a table, whose variances and covariances are compared


def without_order(result: Value) -> Value:
    """What each of a result's arrays holds. A tuple of like arrays has become one, by rows."""
    result = items_of(result)
    if isinstance(result, np.ndarray):
        has_rows = result.ndim > 1 and result.size
        return np.sort(result.reshape(len(result), -1) if has_rows else result)
    is_tuple = isinstance(result, list) and not all(isinstance(item, str) for item in result)
    arrays = result if isinstance(result, list) and is_tuple else [result]
    return [np.sort([_number(cell) for cell in cells(array)]) for array in arrays]


def grouping(result: Value) -> str:
    """Which items are together, whatever the order of the items, or of the groups at any depth."""
    result = items_of(result)
    if isinstance(result, np.ndarray) and result.ndim <= 2:
        rows = np.sort(np.atleast_2d(result))
        return b",".join(sorted(map(np.ndarray.tobytes, rows))).hex()
    if isinstance(result, list | np.ndarray):
        return f"[{', '.join(sorted(map(grouping, result)))}]"
    return repr(_number(result))


def differing_pairs(results: list[Value]) -> Array:
    """1 for each successive pair of results that differ, and otherwise 0."""
    pairs = zip(results[::2], results[1::2], strict=False)
    return np.array([not close(one, other, 0, 0) for one, other in pairs], float)


def statistics_of(result: Value) -> Iterator[float]:
    """The first numbers of each array, and what tells a resample from a shuffle."""
    result = unlabelled(result)
    if isinstance(result, Labelled):
        entries = sorted(zip(result.keys, result.items, strict=False), key=lambda entry: entry[0])
        result = [plain(item) for _, item in entries]
    yield from itertools.starmap(_covariance, itertools.combinations(_arrays_in(result), 2))
    if isinstance(result, np.ndarray) and (table := result.squeeze()).ndim == 2:
        yield from _covariances_of_columns(table[:, :_COLUMNS])
    if isinstance(result, list) and not all(isinstance(item, str) for item in result):
        for item in result:
            yield from statistics_of(item)
        return
    flat = np.array([_number(cell) for cell in cells(result)])
    yield from np.resize(flat, _PLACES)
    with np.errstate(all="ignore"):
        spread = [flat.min(), flat.max(), flat.mean(), flat.std()] if len(flat) else [0] * 4
    yield from [len(flat), len(np.unique(flat)), *spread]


def _arrays_in(result: Value) -> list[Array]:
    """Those of a short tuple. If they are alike in shape, it has become one array."""
    if isinstance(result, list):
        return [item for item in result[:4] if isinstance(item, np.ndarray)]
    is_pair = isinstance(result, np.ndarray) and result.ndim > 1 and len(result) == 2
    return list(np.asarray(result)) if is_pair else []


def _covariance(one: Array, other: Array) -> float:
    """Of their rows' sums, which shows whether two arrays were drawn in step."""
    if len(one) != len(other) or not one.size or not other.size:
        return 0
    with np.errstate(all="ignore"):
        a, b = (each.reshape(len(each), -1).sum(axis=1) for each in (one, other))
        return float(np.mean((a - a.mean()) * (b - b.mean())))


def _covariances_of_columns(table: Array) -> Array:
    with np.errstate(all="ignore"):
        centred = table - table.sum(axis=0) / len(table)
        return np.ravel(centred.T @ centred / len(table))


def _number(cell: Value) -> float:
    if isinstance(cell, str):
        return zlib.crc32(cell.encode(errors="replace"))
    return cell if isinstance(cell, float) else math.nan


def are_alike(one: Array, other: Array, chance: float, rtol: float, atol: float) -> bool:
    """Whether two samples pass two tests, each at half the `chance`, with the tolerance as slack.

    Two samples of n from one distribution differ by more than d with a chance of at most
    e * exp(-n * d**2), which is the Kolmogorov-Smirnov test. And m values of one lie beyond either
    end of the other with a chance of at most 4 / 2**m, which finds what the key never gives.
    """
    one, other = (np.sort(np.nan_to_num(each, nan=-1e300)) for each in (one, other))
    count, lead, beyond = len(one), 0, 0
    for ahead, behind in ((one, other), (other, one)):
        with np.errstate(all="ignore"):
            reached = np.searchsorted(behind, ahead + atol + rtol * np.abs(ahead), side="right")
        lead = max(lead, (np.arange(1, count + 1) - reached).max())
        beyond = max(beyond, int((reached == 0).sum()), count - int(reached[-1]))
    is_near = lead / count <= math.sqrt((1 - math.log(chance / 2)) / count)
    return bool(is_near and 4 * 0.5**beyond > chance / 2)
