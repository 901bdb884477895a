#!/usr/bin/env python3
"""Runs clang-tidy on C and C++ files, and checks that each compiles alone.

    scripts/tidy.py CLANG_VERSION BUILD FILE...

BUILD has the compile_commands.json of a unity build. Each of its units gets
all the checks, which is much quicker than each source by itself. A unit hides
a missing include, so each file is then parsed alone as well.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from check_includes import INCLUDE

# A file gets those of these precompiled that it includes anyway, so that they
# cannot hide a missing include.
COSTLY = ("absl/status/statusor.h", "absl/container/flat_hash_map.h",
          "gtest/gtest.h", "nlohmann/json.hpp")
ALL_CHECKS = "clang-diagnostic-*"  # Beside those of .clang-tidy.
UNIT_CHECKS = ALL_CHECKS + ",-bugprone-suspicious-include"
# What a unit cannot tell of the sources in it.
FILE_CHECKS = ("-*,clang-diagnostic-*,bugprone-suspicious-include,"
               "misc-unused-using-decls")
FOLDERS = [Path(name).resolve()
           for name in ("src", "include", "bench", "bench/include", "test")]


@dataclass(frozen=True)
class Job:
    file: Path
    checks: str
    flags: tuple[str, ...]


@cache
def includes(file: Path) -> list[Path | str]:
    """The project's files as paths, and others' headers as they are named."""
    return [next((path.resolve() for folder in (file.parent, *FOLDERS)
                  if '"' in line and (path := folder / match[1]).is_file()),
                 match[1])
            for line in file.read_text().splitlines()
            if (match := INCLUDE.match(line))]


@cache
def outside_headers(file: Path) -> frozenset[str]:
    return frozenset().union(*(
        outside_headers(each) if isinstance(each, Path) else {each}
        for each in includes(file)))


def costly_headers(file: Path) -> tuple[str, ...]:
    return tuple(name for name in COSTLY if name in outside_headers(file))


def read_units(build: Path) -> dict[Path, tuple[str, ...]]:
    """The flags of each unit, less those that no precompiled header shares."""
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        units[Path(entry["file"]).resolve()] = tuple(
            word for word in words
            if word.startswith(("-D", "-I", "-isystem", "-W"))
            and not word.startswith("-DGTEST_"))
    return units


def plan(units: dict[Path, tuple[str, ...]], files: list[Path]) -> list[Job]:
    jobs = []
    for unit, flags in units.items():
        if unit in files:
            jobs.append(Job(unit, ALL_CHECKS, flags))
            continue
        jobs.append(Job(unit, UNIT_CHECKS, flags))
        jobs += [Job(source, FILE_CHECKS, flags) for source in includes(unit)
                 if isinstance(source, Path)]
    # A header that a source includes first has been compiled alone, unless
    # the source's precompiled headers give it more than it asks for.
    done = {job.file for job in jobs} | {
        first for file in files if file.suffix == ".cc"
        for first in includes(file)[:1] if isinstance(first, Path)
        and costly_headers(first) == costly_headers(file)}
    paths = tuple({flag: None for flags in units.values() for flag in flags
                   if flag.startswith(("-I", "-isystem", "-DSLIMPROF_MOCK"))})
    return jobs + [
        Job(file, FILE_CHECKS if file.suffix == ".h" else ALL_CHECKS, paths)
        for file in files if file not in done]


def without_llvm(jobs: list[Job]) -> list[Job]:
    skipped = [job for job in jobs if any(
        name.startswith("llvm/") for name in outside_headers(job.file))]
    for job in skipped:
        print(f"Skipped, since it needs llvm-22-dev: {job.file}")
    return [job for job in jobs if job not in skipped]


def precompile(clang: str, headers: tuple[str, ...], build: Path) -> Path:
    source = build / ("-".join(Path(name).stem for name in headers) + ".h")
    source.write_text("".join(f"#include <{name}>\n" for name in headers))
    output = source.with_suffix(".pch")
    subprocess.run([f"clang++-{clang}", "-std=c++20", "-xc++-header", source,
                    "-fpch-instantiate-templates", "-o", output], check=True)
    return output


def passes(clang: str, job: Job, precompiled: Path | None) -> bool:
    language = {".c": ["-std=gnu2x"], ".h": ["-std=c++20", "-xc++-header"]}
    result = subprocess.run(
        [f"clang-tidy-{clang}", "--quiet", f"--checks={job.checks}", job.file,
         "--", *language.get(job.file.suffix, ["-std=c++20"]), *job.flags,
         *(["-include-pch", str(precompiled)] if precompiled else [])],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(f"In {job.file}:\n{result.stdout}", flush=True)
    return result.returncode == 0


def main() -> int:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    clang, build = sys.argv[1], Path(sys.argv[2]).resolve()
    units = read_units(build)
    jobs = plan(units, [Path(name).resolve() for name in sys.argv[3:]])
    if not any("llvm-22" in flag for job in jobs for flag in job.flags):
        jobs = without_llvm(jobs)
    sets = list({costly_headers(job.file) for job in jobs} - {()})
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        precompiled = dict(zip(sets, pool.map(
            lambda headers: precompile(clang, headers, build), sets)))
        results = list(pool.map(
            lambda job: passes(
                clang, job, precompiled.get(costly_headers(job.file))), jobs))
    print(f"clang-tidy: {sum(results)} of {len(results)} units and files pass")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
