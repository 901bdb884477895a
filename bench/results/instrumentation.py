"""Merges of instrumentation profiles, beside llvm-profdata."""

import filecmp
import sys
from pathlib import Path

from runs import SLIMPROF, SLOW_ROUNDS, Row, medians, process, run
from workloads import Workloads

LLVM = "llvm-profdata-22"


def counters_of(profile: Path) -> str:
    return run([LLVM, "show", "--all-functions", "--counts", profile])


def instrumentation(files: Workloads) -> Row:
    folder = files.made_by("make_instr.sh", "instr")
    ours, llvms = files / "ours", files / "llvms"
    figures = {}
    for name in ("coverage", "pgo", "suite", "shards", "one"):
        inputs = folder / ("coverage/0001.profraw" if name == "one" else name)
        figures[name] = medians({
            f"{tool} -j{threads}": process(
                [*merge, f"-j={threads}", inputs, "-o", output])
            for tool, merge, output, counts in (
                ("llvm", [LLVM, "merge"], llvms, (2, 1)),
                ("slimprof", [str(SLIMPROF), "merge", "--indexed-version=13"],
                 ours, (64, 2, 1)))
            for threads in counts}, SLOW_ROUNDS)
        # LLVM loses call targets of pgo, so only its counters can be equal.
        if not (counters_of(ours) == counters_of(llvms) if name == "pgo"
                else filecmp.cmp(ours, llvms, shallow=False)):
            sys.exit(f"error: {name}: the output is not LLVM's")
    return figures
