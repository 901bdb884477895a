"""Each section measures one group of figures, LLVM's among them."""

import filecmp
import json
import sys
from collections.abc import Callable
from pathlib import Path

from generation import generation, start_up
from instrumentation import instrumentation
from loop import loop, loop_thin, loop_time
from reports import reports, with_binary
from runs import (BIN, ROUNDS, SLIMPROF, STEPS, Command, Row, backends,
                  bench_own, bench_read, expect_agreement, heap, load, medians,
                  memory_bytes, process, run, summarise)
from workloads import Workloads

SIZES = [300, 1200, 4800, 19200]
# Functions of the preset cpp.
LARGE = {"10 MB": 10_000, "100 MB": 100_000, "1 GB": 1_000_000}


def compiler(files: Workloads) -> Row:
    """What reading the fleet adds to a run of opt."""
    def opt(*flags: str) -> Callable[[], Row]:
        return process(["opt-22", "-disable-output", module, *flags])

    module, whole = files.module(), files.profile("fleet.ext")
    contenders = {"none": opt("-passes=verify")}
    for kind, path in (("text", files.profile("fleet.txt")),
                       ("raw binary", files.merged("fleet.raw", "--binary",
                                                   whole)),
                       ("extended binary", whole)):
        contenders[f"{kind}/llvm"] = opt("-passes=sample-profile",
                                         f"-sample-profile-file={path}")
        for backend in backends():
            contenders[f"{kind}/{backend}"] = opt(
                f"-load-pass-plugin={BIN.parent / 'annotate.so'}",
                "-passes=slimprof-annotate", f"-slimprof-profile={path}",
                f"-slimprof-backend={backend}")
    rows = medians(contenders)
    figures: Row = {"none": rows.pop("none"), "added": {}}
    for name, row in rows.items():
        kind, backend = name.split("/")
        for key in ("seconds", "peak_rss_bytes"):
            row[key] -= figures["none"][key]
        figures["added"].setdefault(kind, {})[backend] = row
    return figures


def fleet(files: Workloads) -> Row:
    return load(["llvm", *backends(bench_own()), "arena -j2", "decode"],
                [files.profile("fleet.ext")])


def heaps(names: list[str], path: Path) -> Row:
    rows = {name: heap(name, ["--lookups=1000", path]) for name in names}
    expect_agreement(rows, [path])
    return rows


def roles(files: Workloads) -> Row:
    cases = {"Fleet": files.profile("fleet.ext"), "Kernel": files.raw_kernel()}
    return {name: heaps(["llvm", "llvm22", *STEPS], path)
            for name, path in cases.items()}


def model(files: Workloads) -> Row:
    cases = {path.name: path for path in files.inputs
             if path.stat().st_size >= 1_000_000}
    cases["The context profile"] = files.profile("contexts.ext")
    return {name: heaps(["llvm", "llvm22"], path)
            for name, path in cases.items()}


def loads(files: Workloads) -> Row:
    cases = {"text": files.profile("fleet.txt"),
             "contexts": files.profile("contexts.ext")}
    cases.update({path.name: path for path in files.inputs
                  if path.stat().st_size >= 1_000_000})
    return {name: load(["llvm", "arena"], ["--lookups=200000", path])
            for name, path in cases.items()}


def selective(files: Workloads) -> Row:
    big = files.profile("big.ext")
    names = files.profile("big.functions")
    kernel = files.raw_kernel()
    cases = {
        "big": (big, names),
        "md5": (files.merged("big.md5.ext", "--use-md5", big), names),
        "raw": (kernel, files.some_functions(kernel)),
    }
    return {name: load(["llvm", "lazy", "arena"],
                       ["--lookups=50000", f"--functions-from={wanted}", path])
            for name, (path, wanted) in cases.items()}


def commands(files: Workloads) -> Row:
    whole = files.profile("fleet.ext")
    other = files.merged("other.ext", whole, *files.inputs[::2])
    contexts = files.profile("contexts.ext")
    layout = "--convert-sample-profile-layout"
    hottest = files.some_functions(whole).read_text().split()[0]
    cases: dict[str, Command] = {
        "merge": ["merge", *files.inputs],
        "to_text": ["merge", "--text", whole],
        # Without the flag, only we would mark the output flow-sensitive.
        "from_text": ["merge", "--profile-isfs", files.profile("fleet.txt")],
        "compress": ["merge", "--compress-all-sections", whole],
        "contexts": ["merge", contexts],
        "nest": ["merge", f"{layout}=nest", contexts],
        "flatten": ["merge", f"{layout}=flat", contexts],
        "overlap": ["overlap", whole, other],
        "show": ["show", whole],
        "show_one": ["show", f"--function={hottest}", whole],
    }

    def compared(words: Command, ours: Command, llvms: Command) -> Row:
        return {
            "llvm": process(["llvm-profdata-22", *words, "--sample", *llvms]),
            "slimprof": process([SLIMPROF, *words, *ours]),
            "slimprof -j1": process([SLIMPROF, *words, *ours, "-j=1"]),
        }

    def expect_same(name: str, ours: Path, llvms: Path) -> None:
        if not filecmp.cmp(ours, llvms, shallow=False):
            sys.exit(f"error: {name}: the output is not LLVM's")

    figures = {}
    fast: Command = [SLIMPROF, "merge", "--compress-fast", whole,
                     "-o", files / "fast"]
    for name, words in cases.items():
        turns = compared(words, ["-o", files / "ours"],
                         ["-o", files / "llvms"])
        if words[0] == "show":  # Its time would be that of the disk.
            turns["llvm"]()
            turns["slimprof"]()
            turns = compared(words, ["-o", "/dev/null"], ["-o", "/dev/null"])
        if name == "compress":
            turns.update({"fast": process(fast),
                          "fast -j1": process([*fast, "-j=1"])})
        figures[name] = rows = medians(turns)
        # LLVM lists metadata in hash order. The stand-in has probes, so it
        # has metadata in the other layouts too.
        if name == "contexts" or (contexts in words and not files.real):
            for path in (files / "ours", files / "llvms"):
                run(["llvm-profdata-22", "merge", "--sample", "--text", path,
                     "-o", files / "as_text"])
                (files / "as_text").replace(path)
        expect_same(name, files / "ours", files / "llvms")
        if name == "compress":
            figures["fast"] = {"llvm": rows["llvm"],
                               "slimprof": rows.pop("fast"),
                               "slimprof -j1": rows.pop("fast -j1")}
            figures["fast"]["slimprof"]["size_ratio"] = (
                (files / "fast").stat().st_size
                / (files / "llvms").stat().st_size)
            run(["llvm-profdata-22", "merge", "--sample", files / "fast",
                 "-o", files / "llvms"])
            run(["llvm-profdata-22", "merge", "--sample", files / "ours",
                 "-o", files / "ours.plain"])
            expect_same("fast", files / "ours.plain", files / "llvms")
    return figures


def tools(files: Workloads) -> Row:
    whole = files.profile("fleet.ext")
    cases: dict[str, Command] = {
        "trim --top=5000": [],
        "trim --drop-identical=10 --remove=^_ZNSt --max-targets=1"
        " --share=99%": [],
        "extract": [f"--functions-from={files.some_functions(whole)}"],
    }
    commands = {name: [*name.split(), *more, whole]
                for name, more in cases.items()}
    commands["merge --normalize"] = ["merge", "--normalize", *files.inputs]
    return medians({name: process([SLIMPROF, *words, "-o", files / "ours"])
                    for name, words in commands.items()})


def many_inputs(files: Workloads) -> Row:
    runs = sorted(files.generated(
        "runs", "--preset=fleet", "--functions=300", "--inputs=2000",
        "--coverage=100").iterdir())

    def merge(count: int) -> Callable[[], Row]:
        return process(["prlimit", "--nofile=256", SLIMPROF, "merge",
                        *runs[:count], "-o", files / "ours"])

    return medians({str(count): merge(count) for count in (100, 500, 2000)})


def sizes(files: Workloads) -> Row:
    return {str(count): load(
        ["llvm", *backends(), "decode"],
        ["--lookups=1000", files.generated(f"cpp{count}",
                                           f"--functions={count}")])
        for count in SIZES}


def large(files: Workloads) -> Row:
    """Heap figures. What would not fit is predicted from the size before."""
    figures: Row = {}
    peak_over_file: dict[str, float] = {}
    for size, count in LARGE.items():
        path = files.generated(f"cpp{count}", f"--functions={count}")
        file_bytes = path.stat().st_size
        figures[size] = rows = {}
        for name in ["llvm", *backends()]:
            needed = peak_over_file.get(name, 0) * file_bytes
            if needed > 0.75 * memory_bytes():
                rows[name] = {"file_bytes": file_bytes, "needed_bytes": needed}
                continue
            rows[name] = heap(name, ["--lookups=1000", path])
            peak_over_file[name] = rows[name]["peak_heap_bytes"] / file_bytes
        expect_agreement(rows, [path])
    return figures


def scale(files: Workloads) -> Row:
    def tiny(count: int, backends: list[str]) -> Row:
        return load(backends, ["--lookups=50000", files.generated(
            f"tiny{count}", "--preset=tiny", f"--functions={count}")])

    return {"small": tiny(1_000_000, ["llvm", "arena"]),
            "large": tiny(10_000_000, ["arena"])}


def suite(files: Workloads) -> Row:
    report = json.loads(run([BIN / "bench_suite", "--benchmark_format=json",
                             "--benchmark_min_time=0.2",
                             f"--benchmark_repetitions={ROUNDS}",
                             "--benchmark_enable_random_interleaving",
                             *files.suite()]))
    turns: Row = {}
    for row in report["benchmarks"]:
        if row["run_type"] == "iteration":
            case, backend, _ = row["run_name"].split("/")
            turns.setdefault(case, {}).setdefault(backend, []).append(
                {"seconds": row["real_time"] / 1000})
    return {case: {name: summarise(times) for name, times in rows.items()}
            for case, rows in turns.items()}


def shapes(files: Workloads) -> Row:
    def shape(*paths: Path) -> Row:
        row: Row = json.loads(run([BIN / "profile_shape", *paths]))
        return row

    def kind(path: Path) -> str:
        return ("kernel" if path.parent.name == "kernel" else
                "rust" if path.name.startswith("keystore2") else "cpp")

    if not files.real:
        print(f"note: no corpus in {files.corpus}, so the columns of real "
              "profiles are left out", file=sys.stderr)
    figures = {}
    for preset in ("cpp", "kernel", "rust"):
        if files.real:
            figures[f"real {preset}"] = shape(
                *(path for path in files.inputs if kind(path) == preset))
        figures[f"`{preset}`"] = shape(
            files.generated(preset, f"--preset={preset}"))
    return figures


def heap_sites(files: Workloads) -> Row:
    return bench_read("densemap", ["--measure=heap",
                                   files.profile("fleet.ext"),
                                   f"--heap-profile={files / 'heap'}"])


SECTIONS: dict[str, Callable[[Workloads], Row]] = {
    section.__name__: section
    for section in (compiler, fleet, loads, selective, commands, tools,
                    many_inputs, sizes, large, scale, suite, shapes,
                    heap_sites, instrumentation, generation, start_up, loop,
                    loop_time, loop_thin, reports, with_binary, roles, model)
}
