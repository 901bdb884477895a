"""Bar and line charts as SVG, on logarithmic scales."""

import math
from collections.abc import Iterable, Mapping
from html import escape

COLOURS = {
    "llvm": "#222222", "densemap": "#d55e00", "flatmap": "#e69f00",
    "sortedvec": "#009e73", "arena": "#0072b2", "arena -j2": "#56b4e9",
    "lazy": "#cc79a7",
}
WIDTH, HEIGHT = 440, 300
Points = list[tuple[float, float]]


def number(value: float) -> str:
    """Three digits, or more before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"


class Scale:
    """Maps values to pixels, between whole powers of ten."""

    def __init__(self, values: Iterable[float], start: int, end: int) -> None:
        powers = [math.log10(value) for value in values]
        self.low = math.floor(min(powers) - 0.05)
        self.high = math.ceil(max(powers))
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[float]:
        return [10.0 ** power for power in range(self.low, self.high + 1)]


def colour(name: str) -> str:
    return COLOURS.get(name, "#888888")


def text(x: float, y: float, words: str, anchor: str = "middle",
         fill: str = "#222222") -> str:
    return (f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{fill}">'
            f"{escape(words)}</text>")


def columns(x: Scale, label: str) -> list[str]:
    parts = [text((x.start + x.end) / 2, HEIGHT - 8, label)]
    for tick in x.ticks():
        parts += [f'<path d="M{x(tick)} 34V{HEIGHT - 42}" stroke="#dddddd"/>',
                  text(x(tick), HEIGHT - 27, number(tick))]
    return parts


def svg(title: str, parts: list[str]) -> str:
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
        f'height="{HEIGHT}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<g font-weight="bold">{text(WIDTH / 2, 20, title)}</g>',
        *parts, "</svg>\n"])


def bars(title: str, unit: str, values: Mapping[str, float]) -> str:
    x = Scale(values.values(), 90, WIDTH - 40)
    parts = columns(x, f"{unit}, logarithmic")
    step = (HEIGHT - 80) // len(values)
    for row, (name, value) in enumerate(values.items()):
        y = 38 + row * step + step // 2
        parts += [f'<path d="M{x.start} {y}H{x(value)}" stroke-width="16" '
                  f'stroke="{colour(name)}"/>',
                  text(x.start - 6, y + 4, name, "end"),
                  text(x(value) + 4, y + 4, number(value), "start")]
    return svg(title, parts)


def lines(title: str, x_label: str, series: Mapping[str, Points]) -> str:
    points = [point for line in series.values() for point in line]
    x = Scale((point[0] for point in points), 60, WIDTH - 70)
    y = Scale((point[1] for point in points), HEIGHT - 42, 34)
    parts = columns(x, x_label)
    for tick in y.ticks():
        parts += [f'<path d="M{x.start} {y(tick)}H{x.end}" stroke="#dddddd"/>',
                  text(x.start - 6, y(tick) + 4, number(tick), "end")]
    label_y = 0.0
    for name, line in sorted(series.items(), key=lambda s: -s[1][-1][1]):
        path = "L".join(f"{x(a)} {y(b)}" for a, b in line)
        label_y = max(y(line[-1][1]) + 4, label_y + 12)
        parts += [f'<path d="M{path}" fill="none" stroke="{colour(name)}" '
                  'stroke-width="2"/>',
                  text(x(line[-1][0]) + 6, label_y, name, "start",
                       colour(name))]
    return svg(title, parts)
