"""Writes RESULTS.md from its template, and the plots that it shows."""

import os
import platform
import re
from pathlib import Path
from string import Template

import plots
import tables
from runs import ROOT, Row, memory_bytes, run

SECTIONS = (tables.compiler, tables.fleet, tables.loads, tables.selective,
            tables.commands, tables.tools, tables.many_inputs, tables.large,
            tables.scale, tables.suite, tables.shapes, tables.heap_sites,
            tables.instrumentation, tables.generation, tables.start_up,
            tables.loop, tables.reports, tables.with_binary)


def machine() -> str:
    model = re.search(r"model name\s*: (.*)",
                      Path("/proc/cpuinfo").read_text())
    return (f"{os.cpu_count()} cores of "
            f"{model[1] if model else platform.machine()}, "
            f"{memory_bytes() / 2**30:.0f} GiB, "
            f"{platform.freedesktop_os_release()['PRETTY_NAME']}, "
            f"{run(['c++', '--version']).splitlines()[0]} at `-O2`, "
            f"LLVM {run(['llvm-config-22', '--version']).strip()}")


def draw(figures: Row) -> dict[str, str]:
    fleet = figures["fleet"]
    sizes = list(figures["sizes"].values())

    def by_backend(key: str, factor: float) -> dict[str, float]:
        return {name: row[key] * factor for name, row in fleet.items()
                if key in row}

    def by_size(key: str, factor: float) -> dict[str, plots.Points]:
        return {name: [(rows[name]["file_bytes"] / 1e6,
                        rows[name][key] * factor) for rows in sizes]
                for name, row in sizes[0].items() if key in row}

    return {
        "memory": plots.bars(
            "Retained memory, the fleet", "MB",
            {**by_backend("retained_bytes", 1e-6),
             "the file": fleet["llvm"]["file_bytes"] / 1e6}),
        "time": plots.bars("Load time, the fleet", "ms",
                           by_backend("load_seconds", 1e3)),
        "memory-by-size": plots.lines(
            "Retained memory in MB", "MB of file, preset cpp",
            {**by_size("retained_bytes", 1e-6),
             "the file": by_size("file_bytes", 1e-6)["llvm"]}),
        "time-by-size": plots.lines(
            "Load time in ms", "MB of file, preset cpp",
            by_size("load_seconds", 1e3)),
    }


def write(figures: Row, real: bool) -> None:
    directory = ROOT / "docs" / "plots"
    directory.mkdir(exist_ok=True)
    for name, picture in draw(figures).items():
        (directory / f"{name}.svg").write_text(picture)
    fleet = figures["fleet"]
    nodes = fleet["llvm"]["functions"] + fleet["llvm"]["inlinees"]
    template = Template((Path(__file__).parent / "template.md").read_text())
    (ROOT / "RESULTS.md").write_text(template.substitute(
        {table.__name__: table(figures[table.__name__]) for table in SECTIONS},
        machine=machine(),
        opt_alone=" and ".join(tables.amount(figures["compiler"]["none"], key)
                               for key in ("peak_rss_bytes", "seconds")),
        stand_ins="" if real else "**This run had no corpus: `gen_profile` "
        "made a stand-in for each of these.**\n\n",
        fleet_size=tables.amount(fleet["llvm"], "file_bytes"),
        nodes=f"{nodes:,}",
        records=f"{fleet['llvm']['records']:,}",
        node_bytes=f"{fleet['densemap']['heap_bytes'] / nodes:,.0f}",
        blow_up=plots.number(fleet["densemap"]["heap_bytes"]
                             / fleet["sortedvec"]["heap_bytes"]),
        fast_size=plots.number(
            100 * figures["commands"]["fast"]["slimprof"]["size_ratio"]),
        breakdown=tables.breakdown(fleet),
        losses=tables.losses(figures)))
