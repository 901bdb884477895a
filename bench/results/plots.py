"""Bar and line charts as SVG, on logarithmic scales."""

import io
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import matplotlib  # type: ignore
from matplotlib.figure import Figure  # type: ignore

from runs import Row, backends, bench_own
from tables import number

COLOURS = ["#d55e00", "#e69f00", "#009e73", "#0072b2", "#cc79a7", "#56b4e9",
           "#8c6d31"]
Points = list[tuple[float, float]]


def colour(name: str) -> str:
    colours = dict(zip(backends(bench_own()), cycle(COLOURS)), llvm="#222222")
    return colours.get(name.partition(" -j")[0], "#888888")


def chart(**settings: str) -> Any:
    figure = Figure(figsize=(4.6, 3.1), layout="constrained")
    return figure.add_subplot(xscale="log", **settings)


def svg(axes: Any) -> str:
    """The same figures give the same bytes."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        axes.figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()


def bars(title: str, unit: str, values: Mapping[str, float]) -> str:
    axes = chart(title=title, xlabel=unit)
    drawn = axes.barh(list(values), list(values.values()),
                      color=[colour(name) for name in values])
    axes.bar_label(drawn, [number(value) for value in values.values()],
                   padding=3)
    axes.set_xlim(min(values.values()) / 3, max(values.values()) * 5)
    axes.invert_yaxis()
    return svg(axes)


def lines(title: str, x_label: str, series: Mapping[str, Points]) -> str:
    axes = chart(title=title, xlabel=x_label, yscale="log")
    for name, points in series.items():
        axes.plot(*zip(*points), label=name, color=colour(name))
    axes.legend(fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5))
    return svg(axes)


def draw(figures: Row) -> dict[str, str]:
    fleet = figures["fleet"]
    sizes = list(figures["sizes"].values())

    def by_backend(key: str, factor: float) -> dict[str, float]:
        return {name: row[key] * factor for name, row in fleet.items()
                if key in row}

    def by_size(key: str, factor: float) -> dict[str, Points]:
        return {name: [(rows[name]["file_bytes"] / 1e6,
                        rows[name][key] * factor) for rows in sizes]
                for name, row in sizes[0].items() if key in row}

    return {
        "memory": bars(
            "Retained memory, the fleet", "MB",
            {**by_backend("retained_bytes", 1e-6),
             "the file": fleet["llvm"]["file_bytes"] / 1e6}),
        "time": bars("Load time, the fleet", "ms",
                     by_backend("load_seconds", 1e3)),
        "memory-by-size": lines(
            "Retained memory in MB", "MB of file, preset cpp",
            {**by_size("retained_bytes", 1e-6),
             "the file": by_size("file_bytes", 1e-6)["llvm"]}),
        "time-by-size": lines(
            "Load time in ms", "MB of file, preset cpp",
            by_size("load_seconds", 1e3)),
    }
