"""Profiles from traces, beside llvm-profgen."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from runs import (BIN, ROOT, SLIMPROF, SLOW_ROUNDS, Command, Row, medians,
                  process, run)
from workloads import Workloads

LINE_TABLES = "-gline-tables-only -fdebug-info-for-profiling"
# The code is the same with all of the debug information.
FULL_DEBUG = "-g -fstandalone-debug -fdebug-info-for-profiling"


def generate(tool: str, binary: Path, trace: Path,
             output: Path) -> Callable[[], Row]:
    program: Command = (["llvm-profgen-22"] if tool == "llvm"
                        else [SLIMPROF, "generate"])
    flag = "--perfdata" if trace.suffix == ".data" else "--perfscript"
    # llvm-profgen leaves its temporary files in the current directory.
    return process(["env", "-C", output.parent, *program, "--format=text",
                    f"--binary={binary}", f"{flag}={trace}", "-o", output])


def with_samples(profile: Path) -> str:
    """LLVM may add a copy of a function that the linker has discarded."""
    return re.sub(r"^\S.*:0:0\n( .*\n)*", "", profile.read_text(),
                  flags=re.MULTILINE)


def compared(files: Workloads, binary: Path, runs: dict[str, tuple[str, Path]],
             read: Callable[[Path], str] = Path.read_text) -> Row:
    """Each of `runs` is a tool and a trace. All must give one profile."""
    outputs = {name: files / f"generated{i}" for i, name in enumerate(runs)}
    rows = medians({name: generate(tool, binary, trace, outputs[name])
                    for name, (tool, trace) in runs.items()}, SLOW_ROUNDS)
    for name, output in outputs.items():
        if read(output) != read(files / "generated0"):
            sys.exit(f"error: {binary}: {name} gives another profile")
    return rows


def generation(files: Workloads) -> Row:
    folder = files.made_by("make_traces.sh", "traces")
    figures = {}
    for kind in ("lines", "contexts"):
        binary, text, data = (folder / f"{kind}.{ending}"
                              for ending in ("bin", "script", "data"))
        runs = {"llvm text": ("llvm", text), "text": ("slimprof", text),
                "data": ("slimprof", data)}
        # It loses the call stacks of perf.data.
        if kind == "lines":
            runs["llvm data"] = ("llvm", data)
        figures[kind] = rows = compared(files, binary, runs)
        long = files / "long.script"
        run(["bash", "-c", 'for _ in {1..10}; do cat "$0"; done >"$1"',
             text, long])
        rows["long"] = medians(
            {"": generate("slimprof", binary, long, files / "ours")}, 1)[""]
        long.unlink()
    return figures


def built(files: Workloads, name: str, flags: str, *options: str) -> Path:
    """slimprof by clang, without its generator, unless `options` differ."""
    build = files / f"build-{name}"
    if not (build / "bin" / "slimprof").exists():
        # A unity build has other inlining, and far less debug information.
        run(["cmake", "-S", ROOT, "-B", build, "-G", "Ninja",
             "-DCMAKE_CXX_COMPILER=clang++-22", f"-DCMAKE_CXX_FLAGS={flags}",
             "-DCMAKE_UNITY_BUILD=OFF", "-DSLIMPROF_BUILD_BENCH=OFF",
             "-DSLIMPROF_BUILD_TESTS=OFF", "-DSLIMPROF_WITH_LLVM=OFF",
             "-DSLIMPROF_WITH_GENERATE=OFF", *options])
        run(["cmake", "--build", build, "--target", "slimprof_cli",
             "--parallel", str(os.cpu_count())])
    return build / "bin" / "slimprof"


def job(files: Workloads, program: Path, seed: int, count: int) -> Command:
    """Merges two profiles, of which one is text."""
    inputs = [files.generated(f"loop{seed}.{form}", f"--format={form}",
                              f"--seed={seed}", f"--functions={count}")
              for form in ("text", "extbinary")]
    return [program, "merge", "-j=1", *inputs, "-o", files / "ours"]


def trained(files: Workloads) -> tuple[Path, Path]:
    """A plain build, and its sample profile."""
    plain = built(files, "plain", FULL_DEBUG)
    training = job(files, plain, 1, 20000)
    trace, samples = files / "loop.data", files / "loop.prof"
    if not samples.exists():
        run(["perf", "record", "-e", "cpu-clock", "-F", "10000", "-o", trace,
             "bash", "-c", 'for _ in {1..20}; do "$@"; done', "-", *training])
        run([SLIMPROF, "generate", plain, trace, "-o", samples])
    return plain, samples


def optimised(files: Workloads) -> Path:
    return built(files, "sampled",
                 f"{LINE_TABLES} -fprofile-sample-use={trained(files)[1]}")


def start_up(files: Workloads) -> Row:
    """A short trace of a binary with much debug information."""
    binary = built(files, "large", "-g", "-DCMAKE_CXX_COMPILER=g++",
                   "-DSLIMPROF_WITH_GENERATE=ON")
    trace = files / "short.script"
    run(["env", f"TRACE_SCRIPT={trace}", "TRACE_SAMPLES=300",
         "TRACE_GAP_US=100", f"LD_PRELOAD={BIN / 'recorder.so'}", binary,
         "top", "-j=1", job(files, binary, 1, 20000)[4], "-o", "/dev/null"])
    rows = compared(files, binary, {"llvm text": ("llvm", trace),
                                    "text": ("slimprof", trace)}, with_samples)
    rows["dwarf_bytes"] = sum(map(int, re.findall(
        r"^\.debug_\w+ +(\d+)", run(["size", "-A", binary]), re.MULTILINE)))
    rows["functions"] = sum(
        line[0] != " "
        for line in with_samples(files / "generated0").splitlines())
    return rows
