"""Builds a program, trains it, and builds it again with the profile.

A build is kept under a digest of its flags, sources and profile, together with
its recordings. So a change to the generator repeats only what it affects.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from loop_programs import DRIVERS, Program
from runs import BIN, SLIMPROF, run

LINES = ("-gline-tables-only", "-fdebug-info-for-profiling")
PROBES = ("-gline-tables-only", "-fpseudo-probe-for-profiling")
RUST_LINES = ("-Cdebuginfo=1", "-Zdebug-info-for-profiling")
SAMPLES_A_SECOND = 10000
TRAINING_SECONDS = 2
BRANCH_SAMPLES = 10000
ENDLESS = str(10**9)  # Rounds.


@dataclass(frozen=True)
class Recipe:
    compiler: str  # clang, gcc, gcc16 or rustc.
    profile: str  # none, instrumented, addresses, branches or create_gcov.
    flags: tuple[str, ...] = ()  # Of both builds.


def compiler_of(compiler: str, driver: str) -> list[str]:
    c = {"clang": "clang-22", "gcc": "gcc-12",
         "gcc16": os.environ.get("SLIMPROF_GCC16", "")}[compiler]
    if driver.endswith(".c"):
        return [c]
    folder, name = os.path.split(c)
    cxx = name.replace("clang", "clang++").replace("gcc", "g++")
    return [os.path.join(folder, cxx), "-std=c++17"]


class Builds:
    """Those of one program."""

    def __init__(self, program: Program, folder: Path) -> None:
        self.program = program
        self.folder = folder / program.name
        self.folder.mkdir(parents=True, exist_ok=True)

    def input(self, training: bool) -> Path:
        path = self.folder / ("train" if training else "measure")
        if not path.exists():
            path.write_bytes(self.program.make_input(training))
        return path

    def compile(self, compiler: str, flags: Sequence[str],
                output: Path) -> None:
        driver, library = self.program.driver, self.program.library
        if compiler != "rustc":
            run([*compiler_of(compiler, driver), "-O2", "-DNDEBUG", "-w",
                 # Debian's older headers in /usr/include, for any compiler.
                 "-idirafter", "/usr/include", *flags, DRIVERS / driver,
                 *([library] if library else []), "-lm", "-o", output])
            return
        rustc = ["env", "RUSTC_BOOTSTRAP=1", "rustc", "--edition=2018",
                 "-Copt-level=2", "-Ccodegen-units=1", "--cap-lints=allow",
                 *flags]
        name = self.program.name
        crate = output.with_name(f"lib{name}.rlib")
        run([*rustc, "--crate-type=rlib", f"--crate-name={name}", library,
             "-o", crate])
        run([*rustc, "--crate-name=driver", f"--extern={name}={crate}",
             DRIVERS / driver, "-o", output])

    def built(self, compiler: str, flags: Sequence[str],
              profile: Path | None = None) -> Path:
        digest = hashlib.sha256(" ".join(flags).encode())
        for path in (DRIVERS / self.program.driver, DRIVERS / "driver.h",
                     *([profile] if profile else [])):
            digest.update(path.read_bytes())
        folder = self.folder / f"{compiler}-{digest.hexdigest()[:12]}"
        binary = folder / "program"
        if not binary.exists():
            folder.mkdir(exist_ok=True)
            self.compile(compiler, flags, binary)
        return binary

    def addresses(self, binary: Path) -> Path:
        trace, part = binary.with_name("perf.data"), binary.with_name("part")
        if not trace.exists():
            run(["perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u",
                 "-F", str(SAMPLES_A_SECOND), "-o", part, "sh", "-c",
                 f'timeout {TRAINING_SECONDS} "$@"; [ $? = 124 ]', "-", binary,
                 self.input(True), ENDLESS])
            part.rename(trace)
        return trace

    def thinned(self, binary: Path, samples: int) -> Path:
        """So many of its samples in the program, as text."""
        trace = binary.with_name(f"{samples}.script")
        if not trace.exists():
            lines = run(["perf", "script", "--show-mmap-events", "-F",
                         "ip,dso", "-i", self.addresses(binary)]).splitlines()
            inside = [line.split()[0] for line in lines
                      if line.endswith(f"({binary})")]
            trace.write_text("".join(f" {line}\n" for line in [
                *(line for line in lines if "PERF_RECORD_MMAP" in line),
                *(f" {address}" for address
                  in Random(samples).sample(inside, samples))]))
        return trace

    def branches(self, binary: Path) -> Path:
        trace, part = binary.with_name("branches"), binary.with_name("part")
        if not trace.exists():
            # The recorder ends the program.
            run(["env", f"TRACE_DATA={part}", "TRACE_GAP_US=50",
                 f"TRACE_SAMPLES={BRANCH_SAMPLES}",
                 f"LD_PRELOAD={BIN / 'recorder.so'}", binary,
                 self.input(True), ENDLESS])
            part.rename(trace)
        return trace

    def instrumented(self, compiler: str) -> Path:
        counts = self.folder / f"{compiler}.counts"
        is_gcc = compiler.startswith("gcc")
        flag = "-Cprofile" if compiler == "rustc" else "-fprofile"
        # GCC keeps its counts among its dumps.
        place = ["-dumpdir", f"{counts}."] if is_gcc else []
        if not counts.exists():
            raw = self.folder / f"{compiler}.profraw"
            run(["env", f"LLVM_PROFILE_FILE={raw}",
                 self.built(compiler, [f"{flag}-generate", *place]),
                 self.input(True), "10"])
            run(["touch", counts] if is_gcc
                else [SLIMPROF, "merge", raw, "-o", counts])
        use = f"{flag}-use" if is_gcc else f"{flag}-use={counts}"
        return self.built(compiler, [use, *place], counts)

    def sample_profile(self, recipe: Recipe) -> Path:
        binary = self.built(recipe.compiler, recipe.flags)
        trace = (self.addresses(binary) if recipe.profile == "addresses"
                 else self.branches(binary))
        profile = binary.with_name(f"{recipe.profile}.prof")
        if recipe.profile != "create_gcov":
            run([SLIMPROF, "generate", binary, trace, "-o", profile])
            return profile
        # Debian's writes only the layout of version 1, which crashes GCC 12.
        old = profile.with_suffix(".1")
        run(["create_gcov", f"--binary={binary}", "--gcov_version=1",
             f"--profile={trace}", f"--gcov={old}"])
        run([SLIMPROF, "merge", "--gcc", "--gcov-version=2", old,
             "-o", profile])
        return profile

    def with_samples(self, recipe: Recipe, profile: Path) -> Path:
        use = {"clang": [f"-fprofile-sample-use={profile}"],
               "rustc": [f"-Zprofile-sample-use={profile}",
                         "-Cllvm-args=-sample-profile-use-profi"],
               }.get(recipe.compiler, [f"-fauto-profile={profile}"])
        return self.built(recipe.compiler, [*recipe.flags, *use], profile)

    def result(self, recipe: Recipe) -> Path:
        if recipe.profile == "none":
            return self.built(recipe.compiler, recipe.flags)
        if recipe.profile == "instrumented":
            return self.instrumented(recipe.compiler)
        return self.with_samples(recipe, self.sample_profile(recipe))

    def thin_result(self, recipe: Recipe, samples: int) -> Path:
        binary = self.built(recipe.compiler, recipe.flags)
        profile = binary.with_name("thin.prof")
        run([SLIMPROF, "generate", "--allow-thin", binary,
             self.thinned(binary, samples), "-o", profile])
        return self.with_samples(recipe, profile)
