"""The command line. As a program, this only checks it or prints the help."""

import argparse
from pathlib import Path

from measure import SECTIONS
from runs import ROOT
from workloads import Workloads


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/results.sh",
        description="Measures slimprof beside LLVM 22, and prints the text "
        "of RESULTS.md.",
        epilog=f"The sections are {', '.join(SECTIONS)}.")
    parser.add_argument("--only", nargs="*", action="extend",
                        choices=list(SECTIONS), metavar="SECTION",
                        help="measures these, and prints their tables")
    parser.add_argument("--write", action="store_true",
                        help="rewrites RESULTS.md and its plots; with --only, "
                        "the other figures are those of earlier runs")
    parser.add_argument("--work", type=Path, default=ROOT / "build/results",
                        metavar="DIR",
                        help="keeps the workloads and the figures there, and "
                        "not in build/results")
    flags = parser.parse_args()
    if flags.only == [] and not flags.write:
        parser.error(f"--only needs --write, or some of {' '.join(SECTIONS)}")
    if flags.only is not None and flags.write:
        known = {*flags.only, *Workloads(flags.work).saved_figures()}
        if missing := [name for name in SECTIONS if name not in known]:
            parser.error("--write needs the figures of every section; not yet "
                         f"measured: {' '.join(missing)}")
    return flags


if __name__ == "__main__":
    parse()
