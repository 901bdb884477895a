"""The files that are measured: real ones, or generated stand-ins."""

from dataclasses import dataclass
from pathlib import Path

from runs import BIN, run

FUNCTION = """int f{number}(int) __asm__("{name}");
int f{number}(int x) {{
  if (x > {number})
    x = outside(x);
  for (int i = 0; i < x; ++i)
    x ^= outside(i);
  return x;
}}
"""


@dataclass(frozen=True)
class Workloads:
    directory: Path
    real: bool
    inputs: list[Path]  # They add up to fleet.ext.
    raw_kernel: Path
    suite: list[Path]
    recipes: Path | None = None  # The scripts of the corpus.

    def __truediv__(self, name: str) -> Path:
        return self.directory / name

    def made_by(self, script: str, name: str) -> Path | None:
        if self.recipes is None:
            return None
        run(["bash", self.recipes / script, self / name])
        return self / name

    def generated(self, name: str, *flags: str) -> Path:
        if not (self / name).exists():
            run([BIN / "gen_profile", *flags, self / name])
        return self / name

    def merged(self, name: str, *arguments: str | Path) -> Path:
        if not (self / name).exists():
            run([BIN / "slimprof", "merge", *arguments, "-o", self / name])
        return self / name

    def some_functions(self, profile: Path) -> Path:
        """Lists 200 functions, from the hottest to the coldest."""
        path = self / f"{profile.name}.functions"
        if not path.exists():
            rows = run([BIN / "slimprof", "top", "-n=0", "--demangle=0",
                        profile]).splitlines()[1:]
            chosen = [rows[i * len(rows) // 200] for i in range(200)]
            path.write_text("".join(f"{row.split()[2]}\n" for row in chosen))
        return path

    def module(self) -> Path:
        """Bitcode that defines 50 of the fleet's functions, hot and cold."""
        listed = self.some_functions(self / "fleet.ext").read_text().split()
        # A compiler would look a name up without what follows a dot.
        names = [name for name in listed if "." not in name]
        source = self / "module.c"
        source.write_text("int outside(int);\n" + "".join(
            FUNCTION.format(number=i, name=names[i * len(names) // 50])
            for i in range(50)))
        # The flag marks the functions for LLVM's loader, which is not run.
        run(["clang-22", "-O2", "-gline-tables-only",
             "-fdebug-info-for-profiling",
             f"-fprofile-sample-use={self / 'fleet.ext'}", "-Xclang",
             "-disable-llvm-passes", "-emit-llvm", "-c", source,
             "-o", self / "module.bc"])
        return self / "module.bc"


def from_corpus(corpus: Path, directory: Path) -> Workloads:
    run(["bash", corpus / "workloads" / "make.sh", directory])
    profiles = corpus / "profiles"
    return Workloads(
        directory, True,
        [path for kind in ("android", "kernel")
         for path in sorted((profiles / kind).glob("*.afdo"))],
        profiles / "kernel" / "cachymod.2026-05-11.afdo",
        sorted(profiles.glob("android/libart_arm.*.afdo")),
        corpus / "workloads")


def stand_ins(directory: Path) -> Workloads:
    directory.mkdir(parents=True, exist_ok=True)
    files = Workloads(directory, False, [], directory / "kernel.raw", [])
    files.generated("inputs", "--preset=fleet", "--functions=20000",
                    "--coverage=4")
    files.inputs.extend(sorted((files / "inputs").iterdir()))
    files.suite.extend(files.inputs[:3])
    files.merged("fleet.txt", "--text",
                 files.merged("fleet.ext", *files.inputs))
    files.generated("contexts.ext", "--preset=contexts")
    files.generated("kernel.raw", "--preset=kernel", "--functions=7000",
                    "--format=binary")
    big = files.generated("big.ext", "--functions=160000")
    (files / "big.functions").write_text(files.some_functions(big).read_text())
    return files
