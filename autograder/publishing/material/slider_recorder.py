"""Runs inside a lecture's kernel: moves each new `interact` widget, and keeps what it shows."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import ipywidgets
import msgspec
from IPython.display import display
from IPython.utils.capture import capture_output
from ipywidgets.widgets.interaction import show_inline_matplotlib_plots

MOST_FRAMES = 120

_new_widgets: list[Any] = []


class _Scale:
    """The positions of one control, of which every `stride`-th is drawn."""

    def __init__(self, control: Any, trait: str, count: int, at: Callable[[int], float]) -> None:
        self.control = control
        self.trait = trait
        self.start = getattr(control, trait)
        self.count = count
        self._at = at
        self._strides = _round_numbers()
        self.stride = 1
        while self.count > self.stride * MOST_FRAMES:
            self.thin()

    def thin(self) -> None:
        self.stride = next(self._strides)

    @property
    def stops(self) -> list[float]:
        positions = [*range(0, self.count, self.stride), self.count - 1]
        others = {self._at(position) for position in positions}
        return sorted([self.start, *(x for x in others if not math.isclose(x, self.start))])

    def move_to(self, stop: float) -> None:
        setattr(self.control, self.trait, stop)

    def label_at(self, stop: float) -> str:
        if self.trait == "index":
            self.move_to(stop)
            return str(self.control.label)
        return f"{stop:g}" if isinstance(stop, float) else str(stop)


def watch() -> None:
    """Call this before the lecture's first cell."""
    ipywidgets.Widget.on_widget_constructed(_new_widgets.append)


def record() -> None:
    """Display, as the JSON of a list of `Slider`, the widgets made since the last call."""
    made = [widget for widget in _new_widgets if isinstance(widget, ipywidgets.interactive)]
    sliders = [_recorded(widget) for widget in made]
    _new_widgets.clear()
    display({"text/plain": msgspec.json.encode(sliders).decode()}, raw=True)


def _round_numbers() -> Iterator[int]:
    for power in itertools.count():
        yield from (2 * 10**power, 5 * 10**power, 10 * 10**power)


def _scale(control: Any) -> _Scale | None:
    """None for a control with no row of positions, such as a text box. It keeps its value."""
    if isinstance(getattr(control, "index", None), int):
        return _Scale(control, "index", len(control.options), int)
    if isinstance(control.value, bool):
        return _Scale(control, "value", 2, bool)
    if not (isinstance(control.value, int | float) and hasattr(control, "max")):
        return None
    low, step = control.min, control.step or (control.max - control.min) / 100
    count = math.floor(round((control.max - low) / step, 9)) + 1
    if isinstance(control, ipywidgets.FloatLogSlider):
        return _Scale(control, "value", count, lambda n: control.base ** (low + n * step))
    return _Scale(control, "value", count, lambda n: round(low + n * step, 12))


def _scales(widget: Any) -> list[_Scale]:
    """The controls, with few enough stops that every combination of them can be drawn."""
    shown = [control for control in widget.kwargs_widgets if control in widget.children]
    scales = [scale for scale in map(_scale, shown) if scale]
    while math.prod(len(scale.stops) for scale in scales) > MOST_FRAMES:
        longest = max(scales, key=lambda scale: len(scale.stops))
        if longest.stride < longest.count:
            longest.thin()
        else:
            scales.pop()
    return scales


def _recorded(widget: Any) -> dict[str, object]:
    function = widget.f
    widget.f = lambda **_: None  # Or each move of a control would draw, into the widget.
    scales = _scales(widget)
    stops = [scale.stops for scale in scales]
    controls = [
        {
            "name": scale.control.description,
            "labels": [scale.label_at(stop) for stop in scale.stops],
            "start": scale.stops.index(scale.start),
        }
        for scale in scales
    ]
    frames = []
    for combination in itertools.product(*stops):
        for scale, stop in zip(scales, combination, strict=True):
            scale.move_to(stop)
        widget.update()  # This gathers the controls' values in `widget.kwargs`.
        frames.append(_outputs(function, widget))
    for scale in scales:  # A later widget may share a control.
        scale.move_to(scale.start)
    return {"controls": controls, "frames": frames}


def _outputs(function: Callable[..., object], widget: Any) -> list[dict[str, object]]:
    errors = []
    with capture_output() as captured:
        try:
            result = function(**widget.kwargs)
        except Exception as error:
            result = None
            errors.append({"ename": type(error).__name__, "evalue": str(error)})
        show_inline_matplotlib_plots()
        if widget.auto_display and result is not None:
            display(result)
    outputs: list[dict[str, object]] = []
    outputs.append({"output_type": "stream", "name": "stdout", "text": captured.stdout})
    for shown in captured.outputs:
        bundle = {"data": shown.data, "metadata": shown.metadata}
        outputs.append({"output_type": "display_data", **bundle})
    return outputs + [{"output_type": "error", **error} for error in errors]
