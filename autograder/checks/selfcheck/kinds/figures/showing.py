"""Running code that draws, and seeing each figure as a notebook would show it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...values.arguments import Call, call
from ...values.plain import is_pandas
from .panel import Panel
from .reading import read_figure


def shown_figures(answer: Any, arguments: Call) -> dict[Any, list[Panel]]:
    """The figure that a variable holds, or those that a function draws, each with its panels."""
    given = _texts_in(arguments)
    seen: dict[Any, list[Panel]] = {}

    def look_at(figure: Any) -> None:
        if not seen.get(figure):  # What is added once it has been shown is never seen.
            seen[figure] = read_figure(figure, given)

    held = _run(lambda: call(answer, arguments), look_at) if callable(answer) else answer
    for figure in _held_figures(held):
        look_at(figure)
    return {figure: panels for figure, panels in seen.items() if panels}


def _texts_in(arguments: Call) -> set[str]:
    texts: set[str] = set()
    for argument in arguments.all():
        if isinstance(argument, str):
            argument = argument.split()
        elif is_pandas(argument):
            argument = [*argument.index, *argument.to_numpy().flat]
        is_text_array = isinstance(argument, np.ndarray) and argument.dtype.kind in "UO"
        if is_text_array or isinstance(argument, list | tuple | dict):
            items = argument.flat if is_text_array else argument
            texts.update(item for item in items if isinstance(item, str))
    return texts


def _held_figures(thing: Any) -> list[Any]:
    from matplotlib.figure import Figure

    if isinstance(thing, list | tuple | np.ndarray):
        thing = next(iter(np.ravel(thing) if isinstance(thing, np.ndarray) else thing), None)
    # Axes, artists and seaborn's grids have a `figure`, and scikit-learn's displays a `figure_`.
    figure = getattr(thing, "figure", getattr(thing, "figure_", None))
    return [figure] if isinstance(figure, Figure) else []


def _run(draw: Callable[[], Any], look_at: Callable[[Any], None]) -> Any:
    """Call `draw` on a fresh figure. Each figure is looked at as it is shown, closed or left."""
    from matplotlib import pyplot

    before = set(pyplot.get_fignums())
    real_show, real_close = pyplot.show, pyplot.close

    def new_numbers() -> list[int]:
        return sorted(set(pyplot.get_fignums()) - before)

    def close(fig: Any = None) -> None:
        chosen = pyplot.gcf() if fig is None else fig
        for number in new_numbers():
            figure = pyplot.figure(number)
            if chosen in ("all", figure, number, figure.get_label()):
                look_at(figure)
                real_close(figure)
        if before and not new_numbers():  # Otherwise it would go on to draw on an older figure.
            pyplot.figure()

    def show(*arguments: Any, **options: Any) -> None:
        close("all")

    pyplot.show, pyplot.close = show, close
    try:
        if before:
            pyplot.figure()
        returned = draw()
        show()
        return returned
    finally:
        pyplot.show, pyplot.close = real_show, real_close
        for number in new_numbers():
            real_close(number)
