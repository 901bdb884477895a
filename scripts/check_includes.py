#!/usr/bin/env python3
"""Checks the includes of a source tree against its src/layers.txt.

    scripts/check_includes.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
MAX_FOLDERS = 2


class Layers:
    """Paths are spelled as an #include spells them."""

    def __init__(self, table: str) -> None:
        self.allowed: dict[str, set[str]] = {}
        self.owners: dict[str, str] = {}  # By the start of a path.
        for line in table.splitlines():
            if not line or line.startswith("#"):
                continue
            folder, below, headers = (cell.strip() for cell in line.split("|"))
            # A layer names only earlier rows, so there can be no cycle.
            self.allowed[folder] = {folder}.union(
                *(self.allowed[layer] for layer in below.split()))
            self.owners[folder + "/"] = folder
            for header in headers.split():
                self.owners["slimprof/" + header] = folder

    def owner(self, path: str) -> str | None:
        return next((layer for start, layer in self.owners.items()
                     if path.startswith(start)), None)


def find_faults(root: Path) -> Iterator[str]:
    layers = Layers((root / "src/layers.txt").read_text())
    files = {file.relative_to(top).as_posix(): file
             for top in (root / "src", root / "include")
             for file in sorted(top.rglob("*"))
             if file.suffix in (".cc", ".h")}
    for path, file in files.items():
        layer = layers.owner(path)
        if layer is None:
            yield f"{file}: belongs to no layer"
            continue
        if path.count("/") > MAX_FOLDERS:
            yield f"{file}: lies more than {MAX_FOLDERS} folders deep"
        for number, line in enumerate(file.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            if match is None:
                continue
            name = match[1]
            owner = layers.owner(name)
            if name in files and owner not in layers.allowed[layer]:
                yield f"{file}:{number}: {layer} may not include {name}"
            elif '"' in line and (file.parent / name).is_file():
                yield f"{file}:{number}: spell {name} from src or include"


def main() -> int:
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent
    faults = list(find_faults(root))
    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
