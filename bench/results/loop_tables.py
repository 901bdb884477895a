"""The tables of the whole loop."""

from collections.abc import Callable
from statistics import mean

from loop import RECIPES
from runs import Row
from tables import amount, number, table


def change(ratio: float) -> str:
    """In percent. A loss of more than half a percent is bold."""
    text = f"{round(100 * (ratio - 1), 1) or 0:+.1f}"
    return f"**{text}**" if float(text) > 0.5 else text


def by_recipe(programs: Row, plain: Callable[[Row], str],
              other: Callable[[Row, Row], str]) -> str:
    """`other` gets a build, and that of its compiler without a profile."""
    def cell(rows: Row, name: str) -> str:
        if name not in rows:
            return ""
        base = rows[name.split(",")[0]]
        return other(rows[name], base) if "," in name else plain(base)

    return table(["", *programs], (
        [name, *(cell(rows, name) for rows in programs.values())]
        for name in RECIPES
        if any(name in rows for rows in programs.values())))


def loop(programs: Row) -> str:
    return by_recipe(
        programs, lambda row: f"{number(row['instructions'] / 1e6)} million",
        lambda row, base: change(row["instructions"] / base["instructions"])
        + f" ({round(100 * (row['taken'] / base['taken'] - 1)):+})")


def loop_time(programs: Row) -> str:
    key = "cpu_seconds"
    return by_recipe(
        programs, lambda row: amount(row, key),
        lambda row, base: f"{round(100 * (row[key] / base[key] - 1)):+} "
        f"±{100 * row[f'{key}_spread'] / base[key] / 2:.0f}")


def loop_thin(sizes: Row) -> str:
    return table(["Samples", *next(iter(sizes.values()))], (
        [f"{int(samples):,}",
         *(f"{100 * (mean(ratios) - 1):+.1f} ({100 * (max(ratios) - 1):+.1f})"
           for ratios in recipes.values())]
        for samples, recipes in sizes.items()))
