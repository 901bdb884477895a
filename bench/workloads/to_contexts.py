#!/usr/bin/env python3
"""Gives each function and inlinee of a text profile a context of its own.

    to_contexts.py <NESTED >CONTEXTS
"""

import sys
from collections.abc import Iterable


def contexts_of(nested: Iterable[str]) -> list[list[str]]:
    """The lines of each context."""
    contexts: list[list[str]] = []
    stack: list[tuple[str, list[str]]] = []
    for line in nested:
        depth = len(line) - len(line.lstrip(" "))
        del stack[depth:]
        if depth == 0:
            path, total, head = line.rstrip().rsplit(":", 2)
        else:
            location, rest = line.strip().split(": ", 1)
            parent, lines = stack[-1]
            if rest[0].isdigit():
                lines.append(f" {location}: {rest}\n")
                continue
            name, total = rest.rsplit(":", 1)
            path, head = f"{parent}:{location} @ {name}", "0"
        contexts.append([f"[{path}]:{total}:{head}\n"])
        stack.append((path, contexts[-1]))
    return contexts


def main() -> None:
    if sys.argv[1:]:
        sys.exit(__doc__)
    # Latin-1 passes on any byte of a name.
    with (open(sys.stdin.fileno(), encoding="latin1") as nested,
          open(sys.stdout.fileno(), "w", encoding="latin1") as out):
        for lines in contexts_of(nested):
            out.writelines(lines)


if __name__ == "__main__":
    main()
