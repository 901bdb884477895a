"""The reports, each beside `top` on the same profile."""

import json
from pathlib import Path

from generation import optimised, trained
from runs import SLIMPROF, Command, Row, medians, process, run
from workloads import Workloads


def timed(files: Workloads, cases: dict[str, Command]) -> Row:
    """The first word of a case's name is its command."""
    return medians({
        name: process([SLIMPROF, name.split()[0], *words,
                       "-o", files / "ours"])
        for name, words in cases.items()})


def hottest(profile: Path) -> str:
    ranking = json.loads(run([SLIMPROF, "top", "--json", profile]))
    return str(ranking["functions"][0]["name"])


def short_name_of_hottest(profile: Path) -> str:
    table = run([SLIMPROF, "top", "-n=1", "--short-names", profile])
    return table.splitlines()[1].split(maxsplit=2)[2]


def reports(files: Workloads) -> Row:
    whole = files.profile("fleet.ext")
    other = files.merged("other.ext", whole, *files.inputs[::2])
    name = hottest(whole)
    cases: dict[str, Command] = {
        words: [*words.split()[1:], whole]
        for words in ("top", "top --by=own --inlined", "top --folded",
                      "top --focus=Parcel", "top --ignore=^std::", "info",
                      "check")}
    cases.update({
        "peek NAME": [whole, name],
        "peek SHORT": [whole, short_name_of_hottest(whole)],
        "peek PART": [whole, name[-12:]],
        "check --baseline": [f"--baseline={other}", whole],
        "diff": [other, whole],
        "diff --inlined": ["--inlined", other, whole],
        "diff --function": [f"--function={name}", other, whole]})
    return timed(files, cases)


def with_binary(files: Workloads) -> Row:
    program, samples = trained(files)
    flag = f"--binary={program}"
    name = hottest(samples)
    rows = timed(files, {"top": [samples],
                         "top --binary": [flag, samples],
                         "peek --binary": [flag, samples, name],
                         "check --binary": [flag, samples]})
    verdict = run([SLIMPROF, "check", "--json",
                   f"--binary={optimised(files)}", samples])
    return {"rows": rows, "bytes": program.stat().st_size,
            "match": json.loads(verdict)["binary"]["match"]}
