"""RESULTS.md from its template, and the plots that it shows."""

import os
import platform
import re
from pathlib import Path
from string import Template

import loop_tables
import tables
from runs import ROOT, Row, memory_bytes, run

SECTIONS = (tables.compiler, tables.fleet, tables.loads, tables.selective,
            tables.commands, tables.tools, tables.many_inputs, tables.sizes,
            tables.large, tables.scale, tables.suite, tables.shapes,
            tables.heap_sites, tables.instrumentation, tables.generation,
            tables.start_up, loop_tables.loop, loop_tables.loop_time,
            loop_tables.loop_thin, tables.reports, tables.with_binary,
            tables.roles, tables.model)


def machine() -> str:
    model = re.search(r"model name\s*: (.*)",
                      Path("/proc/cpuinfo").read_text())
    return (f"{os.cpu_count()} cores of "
            f"{model[1] if model else platform.machine()}, "
            f"{memory_bytes() / 2**30:.0f} GiB, "
            f"{platform.freedesktop_os_release()['PRETTY_NAME']}, "
            f"{run(['c++', '--version']).splitlines()[0]} at `-O2`, "
            f"LLVM {run(['llvm-config-22', '--version']).strip()}")


def section(name: str, figures: Row) -> str:
    """The tables that one section's figures fill."""
    table = next(table for table in SECTIONS if table.__name__ == name)
    more = [tables.breakdown(figures[name])] if name == "fleet" else []
    return "\n\n".join([table(figures[name]), *more])


def page(figures: Row, real: bool) -> str:
    fleet = figures["fleet"]
    nodes = fleet["llvm"]["functions"] + fleet["llvm"]["inlinees"]
    template = Template((Path(__file__).parent / "template.md").read_text())
    return template.substitute(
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
        blow_up=tables.number(fleet["densemap"]["heap_bytes"]
                              / fleet["sortedvec"]["heap_bytes"]),
        fast_size=tables.number(
            100 * figures["commands"]["fast"]["slimprof"]["size_ratio"]),
        breakdown=tables.breakdown(fleet),
        losses=tables.losses(figures))


def write(figures: Row, real: bool) -> None:
    import plots  # Nothing else needs Matplotlib.

    text, pictures = page(figures, real), plots.draw(figures)
    directory = ROOT / "docs" / "plots"
    directory.mkdir(exist_ok=True)
    for name, picture in pictures.items():
        (directory / f"{name}.svg").write_text(picture)
    (ROOT / "RESULTS.md").write_text(text)
