"""Measures, then rewrites RESULTS.md and its plots."""

import argparse
import json
import os
import sys
from pathlib import Path

import measure
import report
import workloads
from runs import ROOT, Row


def main() -> None:
    parser = argparse.ArgumentParser("scripts/results.sh", description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build/results",
                        help="keeps the workloads and the figures")
    parser.add_argument("--only", nargs="*", choices=list(measure.SECTIONS),
                        help="measures these, and keeps the other figures")
    flags = parser.parse_args()

    corpus = Path(os.environ.get("SLIMPROF_CORPUS", ROOT.parent / "shared"))
    files = (workloads.from_corpus(corpus, flags.work)
             if (corpus / "profiles").is_dir()
             else workloads.stand_ins(flags.work))
    saved = files / "figures.json"
    figures: Row = json.loads(saved.read_text()) if saved.exists() else {}
    for name, section in measure.SECTIONS.items():
        if flags.only is None or name in flags.only:
            print(f"Measuring {name}", file=sys.stderr)
            figures[name] = section(files)
            saved.write_text(json.dumps(figures, indent=1))
    missing = measure.SECTIONS.keys() - figures.keys()
    if missing:
        sys.exit(f"error: not yet measured: {' '.join(sorted(missing))}")
    report.write(figures, files.real)


if __name__ == "__main__":
    main()
