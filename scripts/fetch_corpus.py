#!/usr/bin/env python3
"""Fetches the public profiles that bench/corpus.tsv lists, with git.

They go into $SLIMPROF_CORPUS, or else into corpus/ in the source tree. Files
that are there with the right SHA-256 are kept, so a second run resumes.
"""

import argparse
import csv
import fcntl
import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parent.parent
SCRATCH = ".fetch-"


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Entry:
    """A row of the manifest."""
    file: str
    repository: str
    commit: str
    path: str
    sha256: str
    licence: str

    def is_in(self, folder: str) -> bool:
        return PurePosixPath(self.file).is_relative_to(folder)

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def read_manifest(path: Path) -> list[Entry]:
    columns = [field.name for field in fields(Entry)]
    try:
        with path.open(encoding="utf-8-sig") as text:
            rows = list(
                csv.reader(text, delimiter="\t", quoting=csv.QUOTE_NONE))
    except UnicodeDecodeError as error:
        raise Failure(f"{path}: is not in UTF-8: {error}") from error
    if rows[:1] != [columns]:
        raise Failure(f"{path}:1: expected the columns {' '.join(columns)}")
    entries: dict[str, Entry] = {}
    for number, row in enumerate(rows[1:], 2):
        where = f"{path}:{number}"
        if len(row) != len(columns) or not all(row):
            raise Failure(f"{where}: expected {len(columns)} columns")
        entry = Entry(*row)
        if {"", ".", ".."} & set(entry.file.split("/")):
            raise Failure(f"{where}: {entry.file} is no path in the corpus")
        if entry.file in entries:
            raise Failure(f"{where}: {entry.file} is listed twice")
        if not (re.fullmatch("[0-9a-f]{40}", entry.commit)
                and re.fullmatch("[0-9a-f]{64}", entry.sha256)):
            raise Failure(f"{where}: expected a commit of 40 hexadecimal "
                          "digits, and a SHA-256 of 64")
        entries[entry.file] = entry
    return list(entries.values())


class Clone:
    """A repository without history, which has only the files asked for."""

    def __init__(self, url: str, directory: Path) -> None:
        self.directory = directory
        self.git("init", "--quiet", "--bare")
        self.git("remote", "add", "--", "origin", url)

    def git(self, *words: str) -> bytes:
        result = subprocess.run(
            ["git", f"--git-dir={self.directory}", "--literal-pathspecs",
             # Only this version lets a client ask for any commit.
             "-c", "protocol.version=2",
             # A server that hears of our commits assumes we have their files.
             "-c", "fetch.negotiationAlgorithm=noop",
             "-c", "gc.auto=0", "-c", "maintenance.auto=false", *words],
            # A host asks for a password if a repository is gone.
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if result.returncode != 0:
            said = " ".join(result.stderr.decode(errors="replace").split())
            raise Failure(f"git {words[0]} failed: {said}")
        return result.stdout

    def fetch(self, objects: set[str], *flags: str) -> None:
        self.git("fetch", "--quiet", "--no-tags", "--filter=blob:none", *flags,
                 "origin", *sorted(objects))

    def fetch_commits(self, commits: set[str]) -> dict[str, Failure]:
        """Returns why each commit that could not be fetched was not."""
        failures = {}
        try:
            # Together, they share most of their trees.
            self.fetch(commits, "--depth=1")
        except Failure:
            # Ends here if the fault is not that of some of the commits.
            self.git("ls-remote", "origin", "HEAD")
            for commit in sorted(commits):
                try:
                    self.fetch({commit}, "--depth=1")
                except Failure as failure:
                    failures[commit] = failure
        return failures

    def find_blob(self, entry: Entry) -> str | None:
        words = self.git("ls-tree", entry.commit, "--", entry.path).split()
        return words[2].decode() if words[1:2] == [b"blob"] else None


def fetch_files(url: str, entries: list[Entry], corpus: Path) -> Iterator[str]:
    """Gets what it can from one repository, and yields the faults."""
    # Inside the corpus, so that a finished file can be renamed into place.
    with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=corpus) as scratch:
        clone = Clone(url, Path(scratch, "git"))
        failures = clone.fetch_commits({entry.commit for entry in entries})
        blobs = {}
        for entry in entries:
            if entry.commit in failures:
                yield (f"{entry.file}: cannot get commit {entry.commit} of "
                       f"{url}: {failures[entry.commit]}")
            elif blob := clone.find_blob(entry):
                blobs[entry] = blob
            else:
                yield (f"{entry.file}: commit {entry.commit} of {url} has no "
                       f"file {entry.path}")
        if blobs:
            clone.fetch(set(blobs.values()))
        for entry, blob in blobs.items():
            content = clone.git("cat-file", "blob", blob)
            if not entry.matches(content):
                yield (f"{entry.file}: {entry.path} of {url} has the SHA-256 "
                       f"{hashlib.sha256(content).hexdigest()}, and the "
                       f"manifest says {entry.sha256}")
                continue
            part, target = Path(scratch, "part"), corpus / entry.file
            part.write_bytes(content)
            target.parent.mkdir(parents=True, exist_ok=True)
            part.replace(target)


def fetch(entries: list[Entry], corpus: Path) -> Iterator[str]:
    """Yields the faults. One repository's do not stop the others."""
    if shutil.which("git") is None:
        raise Failure("fetching needs git")
    corpus.mkdir(parents=True, exist_ok=True)
    # The lock lasts until exit. With it, any scratch is that of a killed run.
    fcntl.flock(os.open(corpus, os.O_RDONLY), fcntl.LOCK_EX)
    for scratch in corpus.glob(SCRATCH + "*"):
        shutil.rmtree(scratch)
    by_repository: dict[str, list[Entry]] = {}
    for entry in entries:
        # No test may read a wrong file, even if the right one cannot be had.
        (corpus / entry.file).unlink(missing_ok=True)
        by_repository.setdefault(entry.repository, []).append(entry)
    for url, wanted in by_repository.items():
        print(f"Fetching {len(wanted)} from {url}", file=sys.stderr)
        try:
            yield from fetch_files(url, wanted, corpus)
        except Failure as failure:
            yield f"{url}: {failure}"


def find_faults(entries: list[Entry], corpus: Path) -> dict[Entry, str]:
    faults = {}
    for entry in entries:
        path = corpus / entry.file
        if not path.is_file():
            faults[entry] = f"{entry.file} is missing"
        elif not entry.matches(path.read_bytes()):
            faults[entry] = f"{entry.file} has the wrong SHA-256"
    return faults


def select(entries: list[Entry], folders: list[str]) -> list[Entry]:
    for folder in folders:
        if not any(entry.is_in(folder) for entry in entries):
            known = {os.path.dirname(entry.file) for entry in entries}
            raise Failure(f"the corpus has no folder {folder}; it has "
                          f"{' '.join(sorted(known))}")
    return [entry for entry in entries
            if not folders or any(map(entry.is_in, folders))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", metavar="FOLDER",
                        help="takes only these, such as profiles/kernel")
    parser.add_argument("--verify", action="store_true",
                        help="checks the files, and changes nothing")
    parser.add_argument("--manifest", type=Path, metavar="FILE",
                        default=ROOT / "bench" / "corpus.tsv",
                        help="reads another list")
    flags = parser.parse_args()
    corpus = Path(os.environ.get("SLIMPROF_CORPUS") or ROOT / "corpus")

    entries = select(read_manifest(flags.manifest), flags.folders)
    faults = find_faults(entries, corpus)
    if faults:
        for fault in (faults.values() if flags.verify
                      else fetch(list(faults), corpus)):
            print(f"error: {fault}", file=sys.stderr)
        faults = find_faults(list(faults), corpus)
    count = (f"{len(entries) - len(faults)} of {len(entries)} files are "
             f"verified in {corpus}")
    if faults:
        raise Failure(f"only {count}; scripts/fetch_corpus.py tries to fetch "
                      "the others")
    print(count)
    return 0


if __name__ == "__main__":
    # As an exception, so that the scratch directory is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
