"""The files that are measured. Each is made when a section first asks."""

import json
import os
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from runs import BIN, ROOT, SLIMPROF, Command, Row, run

RECIPES = ROOT / "bench" / "workloads"
FLEET_FOLDERS = ("profiles/android/", "profiles/kernel/")
FUNCTION = """int f{number}(int) __asm__("{name}");
int f{number}(int x) {{
  if (x > {number})
    x = outside(x);
  for (int i = 0; i < x; ++i)
    x ^= outside(i);
  return x;
}}
"""


def made(path: Path, command: Command) -> Path:
    """Runs a command that ends in `path`, unless that has been done."""
    if not path.exists():
        run([*command, path])
    return path


class Workloads:
    """Without the corpus, generated profiles stand in for the real ones."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.corpus = Path(os.environ.get("SLIMPROF_CORPUS")
                           or ROOT / "corpus").resolve()
        rows = (ROOT / "bench" / "corpus.tsv").read_text().splitlines()
        self.listed = [self.corpus / row.split("\t")[0] for row in rows
                       if row.startswith(FLEET_FOLDERS)]
        # A part of the fleet is an error, which `inputs` reports.
        self.real = any(path.exists() for path in self.listed)
        # Apart, so that no stand-in is taken for real after a fetch.
        self.profiles = self / ("real" if self.real else "stand-ins")

    def __truediv__(self, name: str) -> Path:
        return self.directory / name

    def saved_figures(self) -> Row:
        path = self.profiles / "figures.json"
        figures: Row = json.loads(path.read_text()) if path.exists() else {}
        return figures

    def save_figures(self, figures: Row) -> None:
        text = json.dumps(figures, indent=1)
        (self.profiles / "figures.json").write_text(text)

    @cached_property
    def inputs(self) -> list[Path]:
        """They add up to fleet.ext."""
        if self.real:
            run([ROOT / "scripts" / "fetch_corpus.py", "--verify",
                 *FLEET_FOLDERS])
            return self.listed
        return sorted(self.stand_in("inputs", "--preset=fleet",
                                    "--functions=20000",
                                    "--coverage=4").iterdir())

    def suite(self) -> list[Path]:
        if not self.real:
            return self.inputs[:3]
        return [path for path in self.inputs if path.match("libart_arm.*")]

    def raw_kernel(self) -> Path:
        if not self.real:
            return self.stand_in("kernel.raw", "--preset=kernel",
                                 "--functions=7000", "--format=binary")
        return next(path for path in self.inputs
                    if path.name == "cachymod.2026-05-11.afdo")

    def profile(self, name: str) -> Path:
        """One of the files of make_profiles.sh, or its stand-in."""
        if self.real:
            run([RECIPES / "make_profiles.sh", self.profiles, name])
            return self.profiles / name
        stand_ins: dict[str, Callable[[], Path]] = {
            "fleet.ext": lambda: self.merged(name, *self.inputs),
            "fleet.txt": lambda: self.merged(name, "--text",
                                             self.profile("fleet.ext")),
            "contexts.ext": lambda: self.stand_in(name, "--preset=contexts"),
            "big.ext": lambda: self.stand_in(name, "--functions=160000"),
            "big.functions": lambda: self.some_functions(
                self.profile("big.ext")),
        }
        return stand_ins[name]()

    def stand_in(self, name: str, *flags: str) -> Path:
        print(f"note: no corpus in {self.corpus}, so a generated profile "
              f"stands in for {name}", file=sys.stderr)
        return made(self.profiles / name, [BIN / "gen_profile", *flags])

    def made_by(self, script: str, name: str) -> Path:
        run([RECIPES / script, self / name])
        return self / name

    def generated(self, name: str, *flags: str) -> Path:
        return made(self / name, [BIN / "gen_profile", *flags])

    def merged(self, name: str, *arguments: str | Path) -> Path:
        return made(self.profiles / name,
                    [SLIMPROF, "merge", *arguments, "-o"])

    def some_functions(self, profile: Path) -> Path:
        """Lists 200 functions, from the hottest to the coldest."""
        path = self.profiles / f"{profile.name}.functions"
        if not path.exists():
            rows = run([SLIMPROF, "top", "-n=0", "--demangle=0",
                        profile]).splitlines()[1:]
            chosen = [rows[i * len(rows) // 200] for i in range(200)]
            path.write_text("".join(f"{row.split()[2]}\n" for row in chosen))
        return path

    def module(self) -> Path:
        """Bitcode that defines 50 of the fleet's functions, hot and cold."""
        fleet = self.profile("fleet.ext")
        listed = self.some_functions(fleet).read_text().split()
        # A compiler would look a name up without what follows a dot.
        names = [name for name in listed if "." not in name]
        source = self / "module.c"
        source.write_text("int outside(int);\n" + "".join(
            FUNCTION.format(number=i, name=names[i * len(names) // 50])
            for i in range(50)))
        # The flag marks the functions for LLVM's loader, which is not run.
        run(["clang-22", "-O2", "-gline-tables-only",
             "-fdebug-info-for-profiling",
             f"-fprofile-sample-use={fleet}", "-Xclang",
             "-disable-llvm-passes", "-emit-llvm", "-c", source,
             "-o", self / "module.bc"])
        return self / "module.bc"
