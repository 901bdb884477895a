"""Runs programs in alternation, and takes medians."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"
ROUNDS = 5
SLOW_ROUNDS = 3  # Where LLVM takes minutes in all.
SLIMPROF = BIN / "slimprof"
# The backends of examples/own_backend/steps.cc, and the role of each.
STEPS = {"vec-targets": "Call targets", "vec-records": "Records",
         "vec-sites": "Call sites", "vec-callees": "Callees",
         "vec-functions": "Functions"}

Row = dict[str, Any]
Command = Sequence[str | Path]


def run(command: Command) -> str:
    """Returns the standard output. A failure ends this program."""
    result = subprocess.run(command, capture_output=True, text=True,
                            errors="replace", check=False)
    if result.returncode != 0:
        sys.exit(f"error: {command[0]} failed:\n"
                 f"{result.stderr or result.stdout}")
    return result.stdout


def memory_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


@cache
def bench_own() -> Path:
    """Builds examples/own_backend, against an installed copy as users do."""
    prefix, build = BIN.parent / "installed", BIN.parent / "own_backend"
    run(["cmake", "--install", BIN.parent, "--prefix", prefix])
    run(["cmake", "-S", ROOT / "examples" / "own_backend", "-B", build,
         "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}",
         "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG"])
    run(["cmake", "--build", build, "--target", "bench_own"])
    return build / "bench_own"


@cache
def backends(program: Path = BIN / "bench_read") -> list[str]:
    """Without the models of LLVM's memory, which have their own sections."""
    return [name for name in run([program, "--list-backends"]).split()
            if name not in ["llvm22", *STEPS]]


def summarise(turns: Sequence[Row]) -> Row:
    """Medians, and for each time the range of the middle three runs."""
    row: Row = {}
    for key in turns[0]:
        values = sorted(turn[key] for turn in turns)
        row[key] = statistics.median_low(values)
        if key.endswith("seconds"):
            middle = values[1:-1] if len(values) > 3 else values
            row[f"{key}_spread"] = middle[-1] - middle[0]
    return row


def medians(contenders: Mapping[str, Callable[[], Row]],
            count: int = ROUNDS) -> dict[str, Row]:
    """Gives each contender a turn in every round."""
    rounds = [{name: turn() for name, turn in contenders.items()}
              for _ in range(count)]
    return {name: summarise([turns[name] for turns in rounds])
            for name in contenders}


def bench_read(backend: str, arguments: Command) -> Row:
    name, _, threads = backend.partition(" -j")
    program = (BIN / "bench_read_llvm" if name == "llvm" else
               BIN / "bench_read" if name in [*backends(), "llvm22", "decode"]
               else bench_own())
    row: Row = json.loads(run([program, "--json", f"--backend={name}",
                               f"--threads={threads or 1}", *arguments]))
    return row


def heap(backend: str, arguments: Command) -> Row:
    row = bench_read(backend, ["--measure=heap", *arguments])
    row["retained_bytes"] = row["heap_bytes"] + row["mapped_bytes"]
    return row


def expect_agreement(rows: Mapping[str, Row], arguments: Command) -> None:
    for key in ("digest", "lookup_digest"):
        if len({row[key] for row in rows.values() if key in row}) > 1:
            sys.exit(f"error: the backends disagree on {arguments}: {rows}")


def load(names: Sequence[str], arguments: Command) -> dict[str, Row]:
    """Times and heap figures. A backend may be "arena -j2"."""
    def timed(backend: str) -> Callable[[], Row]:
        return lambda: bench_read(backend, ["--measure=time", *arguments])

    rows = medians({backend: timed(backend) for backend in names})
    expect_agreement(rows, arguments)
    for backend, row in rows.items():
        if backend != "decode":
            row.update(heap(backend, arguments))
    return rows


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def process(command: Command) -> Callable[[], Row]:
    """A contender that measures a whole process."""
    def turn() -> Row:
        # Through GNU time, since a child of Python would count its RSS too.
        with tempfile.NamedTemporaryFile("r") as report:
            cpu_start = cpu_seconds_of_children()
            start = time.perf_counter()
            run(["time", "-f", "%M", "-o", report.name, *command])
            return {"seconds": time.perf_counter() - start,
                    "cpu_seconds": cpu_seconds_of_children() - cpu_start,
                    "peak_rss_bytes": 1024 * int(report.read())}
    return turn
