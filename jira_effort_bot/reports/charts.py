"""The geometry of the report's charts. The template draws them as SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

WIDTH, HEIGHT = 860, 270
LEFT, RIGHT, TOP, BOTTOM = 56, 850, 12, 240
LABELS = 7  # at most, along the bottom

Values = Sequence[float | None]


class Mark(NamedTuple):
    x: float
    y: float
    hint: str


class Series(NamedTuple):
    name: str
    style: str
    bars: bool
    marks: list[Mark]


class Chart(NamedTuple):
    series: list[Series]
    ticks: list[tuple[float, str]]
    labels: list[tuple[float, str]]
    zero: float
    bar_width: float


def chart(
    labels: Sequence[str],
    bars: Mapping[tuple[str, str], Values],
    lines: Mapping[tuple[str, str], Values],
    form: str,
) -> Chart:
    """Series are keyed by name and style, and `form` is the format of their values."""
    values = [v for series in (*bars.values(), *lines.values()) for v in series if v is not None]
    ticks = _ticks(min([0, *values]), max([0, *values]))
    slot = (RIGHT - LEFT) / len(labels)
    width = min(slot * 0.8 / max(len(bars), 1), 36)

    def height(value: float) -> float:
        return round(BOTTOM - (value - ticks[0]) / (ticks[-1] - ticks[0]) * (BOTTOM - TOP), 1)

    def middle(position: int, shift: float = 0) -> float:
        return round(LEFT + slot * (position + 0.5) + shift, 1)

    series = []
    for index, ((name, style), own) in enumerate({**bars, **lines}.items()):
        is_bar = index < len(bars)
        shift = (index - len(bars) / 2) * width if is_bar else 0
        marks = [
            Mark(middle(position, shift), height(value), f"{name}, {label}: {value:{form}}")
            for position, (label, value) in enumerate(zip(labels, own, strict=True))
            if value is not None
        ]
        series.append(Series(name, style, is_bar, marks))
    shown = range(0, len(labels), math.ceil(len(labels) / LABELS))
    return Chart(
        series=series,
        ticks=[(height(tick), f"{tick:{form}}") for tick in ticks],
        labels=[(middle(position), labels[position]) for position in shown],
        zero=height(0),
        bar_width=round(width, 1),
    )


def _ticks(low: float, high: float) -> list[float]:
    """About five round values that span the range."""
    high = high if high > low else low + 1
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * size for size in (1, 2, 5, 10, 20) if unit * size * 6 >= high - low)
    return [step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
