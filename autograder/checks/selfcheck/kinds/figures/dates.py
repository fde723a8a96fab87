"""An axis of dates, in Matplotlib's days whoever drew it. A month or a year stands at its start."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...values.plain import Array
from .panel import Panel, floats

_MONTHS_IN_PERIODS = (12, 3, 1)


def by_date(panel: Panel, axes: Any) -> Panel:
    """pandas counts a regular series in periods, such as months since 1970."""
    from matplotlib import dates

    frequency = getattr(axes, "freq", None)
    if frequency is not None:
        traces = [t.moved("x", lambda at: _days_of_periods(at, frequency)) for t in panel.traces]
    elif isinstance(axes.xaxis.get_major_locator(), dates.DateLocator):
        traces = [trace.moved("x", _at_start_of_period) for trace in panel.traces]
    else:
        return panel
    return replace(panel, traces=traces)


def _days_of_periods(ordinals: Array, frequency: Any) -> Array:
    from matplotlib import dates

    pandas = __import__("pandas")
    if not np.isfinite(ordinals).all():
        return ordinals
    whole = np.round(ordinals).astype(int).ravel()
    periods = pandas.PeriodIndex([pandas.Period(ordinal=each, freq=frequency) for each in whole])
    is_weekly = periods.freqstr.startswith("W")  # A week is labelled by its last day.
    stamps = periods.end_time.normalize() if is_weekly else periods.start_time
    return floats(dates.date2num(stamps.to_numpy())).reshape(ordinals.shape)


def _at_start_of_period(days: Array) -> Array:
    """Dates that are all the ends of years, quarters or months stand for those periods."""
    from matplotlib import dates

    if days.size < 2 or not np.isfinite(days).all() or (days % 1).any():
        return days
    following = np.datetime64(dates.get_epoch(), "D") + (days + 1).astype("timedelta64[D]")
    months = following.astype("datetime64[M]")
    if (months != following).any():
        return days
    length = next(each for each in _MONTHS_IN_PERIODS if not (months.astype(int) % each).any())
    return floats(dates.date2num((months - length).astype("datetime64[D]")))
