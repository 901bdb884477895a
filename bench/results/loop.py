"""What profiles do for programs that others wrote."""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from loop_builds import LINES, PROBES, RUST_LINES, Builds, Recipe
from loop_programs import PROGRAMS, Program
from runs import Row, medians, process, run
from workloads import Workloads

# Debian's create_gcov reads no DWARF 5.
GCC_LINES = ("-gdwarf-4",)
# The first of each compiler is what the others are compared with.
RECIPES = {
    "clang": Recipe("clang", "none", LINES),
    "clang, probes and no profile": Recipe("clang", "none", PROBES),
    "clang, addresses with probes": Recipe("clang", "addresses", PROBES),
    "clang, addresses with lines": Recipe("clang", "addresses", LINES),
    "clang, branches with probes": Recipe("clang", "branches", PROBES),
    "clang, branches with lines": Recipe("clang", "branches", LINES),
    "clang, instrumented": Recipe("clang", "instrumented"),
    "GCC 12": Recipe("gcc", "none", GCC_LINES),
    "GCC 12, addresses": Recipe("gcc", "addresses", GCC_LINES),
    "GCC 12, branches": Recipe("gcc", "branches", GCC_LINES),
    "GCC 12, branches by `create_gcov`": Recipe("gcc", "create_gcov",
                                                GCC_LINES),
    "GCC 12, instrumented": Recipe("gcc", "instrumented"),
    "GCC 16": Recipe("gcc16", "none", ("-g",)),
    "GCC 16, addresses": Recipe("gcc16", "addresses", ("-g",)),
    "GCC 16, branches": Recipe("gcc16", "branches", ("-g",)),
    "GCC 16, instrumented": Recipe("gcc16", "instrumented"),
    "rustc": Recipe("rustc", "none", RUST_LINES),
    "rustc, addresses": Recipe("rustc", "addresses", RUST_LINES),
    "rustc, branches": Recipe("rustc", "branches", RUST_LINES),
    "rustc, instrumented": Recipe("rustc", "instrumented"),
}
THIN_SAMPLES = (100, 300, 1000, 2000, 4000)


def recipes_of(program: Program) -> dict[str, Recipe]:
    return {
        name: recipe for name, recipe in RECIPES.items()
        if (recipe.compiler == "rustc") == program.driver.endswith(".rs")
        and (recipe.compiler != "gcc16" or "SLIMPROF_GCC16" in os.environ)}


def counted(builds: Builds, binary: Path) -> Row:
    """On another input than that of the training."""
    saved = binary.with_name("counts.json")
    if not saved.exists():
        # This valgrind cannot read clang's debug information.
        stripped, log = binary.with_name("stripped"), binary.with_name("log")
        run(["strip", "--strip-debug", binary, "-o", stripped])
        rounds = max(2, builds.program.rounds // 200)
        output = run(["valgrind", "--tool=callgrind", "--collect-jumps=yes",
                      "--dump-instr=yes", f"--callgrind-out-file={log}",
                      stripped, builds.input(False), str(rounds)])
        text = log.read_text()
        taken = re.findall(r"^(?:jump|jcnd|calls)=(\d+)", text, re.MULTILINE)
        saved.write_text(json.dumps({
            "output": output, "taken": sum(map(int, taken)),
            "instructions": int(text.split("summary:")[1].split()[0])}))
    row: Row = json.loads(saved.read_text())
    return row


def each_program(files: Workloads,
                 measure: Callable[[Builds, dict[str, Path]], Row]) -> Row:
    figures = {}
    for program in PROGRAMS:
        builds = Builds(program, files / "loop")
        figures[program.name] = measure(builds, {
            name: builds.result(recipe)
            for name, recipe in recipes_of(program).items()})
    return figures


def loop(files: Workloads) -> Row:
    """Instructions and taken branches, which are exact."""
    def measure(builds: Builds, binaries: dict[str, Path]) -> Row:
        rows = {name: counted(builds, binary)
                for name, binary in binaries.items()}
        if len({row["output"] for row in rows.values()}) != 1:
            sys.exit(f"error: the builds of {builds.program.name} differ in "
                     f"their output: {rows}")
        return rows

    return each_program(files, measure)


def loop_time(files: Workloads) -> Row:
    """The CPU time of the same builds, in runs of about 0.2 seconds."""
    def measure(builds: Builds, binaries: dict[str, Path]) -> Row:
        rounds = str(builds.program.rounds // 5)
        return medians({name: process([binary, builds.input(False), rounds])
                        for name, binary in binaries.items()})

    return each_program(files, measure)


def loop_thin(files: Workloads) -> Row:
    """The instructions with a few of the samples, over those with all."""
    figures: Row = {str(samples): {} for samples in THIN_SAMPLES}
    for program in PROGRAMS:
        builds = Builds(program, files / "loop")
        for name, recipe in recipes_of(program).items():
            if program.held_out or recipe.profile != "addresses":
                continue
            whole = counted(builds, builds.result(recipe))["instructions"]
            for samples in THIN_SAMPLES:
                thin = counted(builds, builds.thin_result(recipe, samples))
                figures[str(samples)].setdefault(name, []).append(
                    thin["instructions"] / whole)
    return figures
