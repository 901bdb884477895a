"""Measures, and prints the figures or writes them to RESULTS.md."""

import sys

import measure
import options
import report
from workloads import Workloads


def main() -> None:
    flags = options.parse()
    files = Workloads(flags.work)
    files.profiles.mkdir(parents=True, exist_ok=True)
    figures = files.saved_figures()
    for name, section in measure.SECTIONS.items():
        if flags.only is None or name in flags.only:
            print(f"Measuring {name}", file=sys.stderr)
            figures[name] = section(files)
            files.save_figures(figures)
            if flags.only:
                print(report.section(name, figures), end="\n\n", flush=True)
    if flags.write:
        report.write(figures, files.real)
    elif flags.only is None:
        print(report.page(figures, files.real), end="")


if __name__ == "__main__":
    main()
