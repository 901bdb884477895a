"""The tables of RESULTS.md, each from one section of the figures."""

from collections.abc import Iterable, Sequence

from runs import STEPS, Row, backends

MEMORY_PARTS = ["names", "contexts", "nodes", "records", "index", "slack",
                "other"]
LOAD_COLUMNS = {
    "load_seconds": "Load", "index_seconds": "Index",
    "lookup_seconds": "Lookups", "walk_seconds": "Walk",
    "names_seconds": "Walk with text", "digest_seconds": "Walk with GUIDs",
    "retained_bytes": "Retained", "peak_rss_bytes": "Peak RSS",
}
COMMANDS = {
    "merge": "Merge the fleet's inputs", "to_text": "The fleet to text",
    "from_text": "Text to extended binary",
    "compress": "The fleet, compressed", "fast": "With `--compress-fast`",
    "contexts": "Merge the context profile", "nest": "Nest it",
    "flatten": "Flatten it", "overlap": "`overlap` of two fleets",
    "show": "`show` the fleet", "show_one": "`show --function`",
}
SELECTIONS = {"big": "Big profile", "md5": "Big profile, MD5",
              "raw": "Kernel, raw binary"}


def number(value: float) -> str:
    """Three digits, or more before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def amount(row: Row, key: str) -> str:
    if key not in row or (key, row.get("backend")) == ("index_seconds",
                                                       "llvm"):
        return ""
    if key.endswith("seconds"):
        spread = row[f"{key}_spread"] / row[key] / 2
        return f"{number(row[key] * 1e3)} ms ±{spread:.0%}"
    return f"{number(row[key] / 1e6)} MB"


def cost(row: Row, key: str) -> float:
    """LLVM builds its index while it loads, so a load includes ours."""
    index = row.get("index_seconds", 0) if key == "load_seconds" else 0
    return float(row[key] + index)


def beside(row: Row, llvm: Row, key: str) -> str:
    """The amount, and LLVM's divided by it."""
    if row is llvm or key not in row or key == "index_seconds":
        return amount(row, key)
    return f"{amount(row, key)} ({number(cost(llvm, key) / cost(row, key))}×)"


def compiler(figures: Row) -> str:
    cases = figures["added"]
    return table(["", *(f"{kind.capitalize()}: {what}" for kind in cases
                        for what in ("RSS", "time"))], (
        ["LLVM's loader" if name == "llvm" else f"`{name}`",
         *(beside(rows[name], rows["llvm"], key) for rows in cases.values()
           for key in ("peak_rss_bytes", "seconds"))]
        for name in cases["text"]))


def fleet(rows: Row) -> str:
    def cell(name: str, key: str) -> str:
        # Neither of these does the work of a load.
        if name == "decode" or (name, key) == ("lazy", "load_seconds"):
            return amount(rows[name], key)
        return beside(rows[name], rows["llvm"], key)

    return table(["", *LOAD_COLUMNS.values()], (
        [f"`{name}`", *(cell(name, key) for key in LOAD_COLUMNS)]
        for name in rows))


def breakdown(rows: Row) -> str:
    return table(["MB", *MEMORY_PARTS], (
        [f"`{name}`", *(f"{row[f'{part}_bytes'] / 1e6:,.2f}"
                        for part in MEMORY_PARTS)]
        for name, row in rows.items()
        if "names_bytes" in row and "-j" not in name))


def roles(cases: Row) -> str:
    names = ["llvm", "llvm22", *STEPS]

    def saving(rows: Row, name: str) -> str:
        if name not in STEPS:
            return ""
        before = rows[names[names.index(name) - 1]]
        saved = before["retained_bytes"] - rows[name]["retained_bytes"]
        share = saved / rows["llvm22"]["retained_bytes"]
        return f"{number(saved / 1e6)} MB ({share:.1%})"

    return table(["", "Role changed", *(f"{case}: {what}" for case in cases
                                        for what in ("retained", "saved"))], (
        [f"`{name}`", STEPS.get(name, ""),
         *(cell for rows in cases.values() for cell in (
             amount(rows[name], "retained_bytes"), saving(rows, name)))]
        for name in names))


def model(cases: Row) -> str:
    def error(rows: Row) -> float:
        return float(rows["llvm22"]["retained_bytes"]
                     / rows["llvm"]["retained_bytes"] - 1)

    return table(["Profile", "LLVM", "`llvm22`", "Difference"], (
        [name, *(amount(row, "retained_bytes") for row in rows.values()),
         f"{error(rows):+.1%}"] for name, rows in cases.items()))


def loads(cases: Row) -> str:
    return table(["Profile", "File", "Load", "Retained", "Of the file"], (
        [name, amount(rows["arena"], "file_bytes"),
         *(beside(rows["arena"], rows["llvm"], key)
           for key in ("load_seconds", "retained_bytes")),
         f"{rows['arena']['retained_bytes'] / rows['llvm']['file_bytes']:.2f}"]
        for name, rows in cases.items()))


def selective(cases: Row) -> str:
    keys = ["load_seconds", "index_seconds", "lookup_seconds", "heap_bytes",
            "retained_bytes", "peak_rss_bytes"]
    return table(["", "Open and fetch", "Index", "Lookups", "Heap",
                  "Retained", "Peak RSS"], (
        [f"{SELECTIONS[case]}, `{name}`",
         *(beside(row, rows["llvm"], key) for key in keys)]
        for case, rows in cases.items() for name, row in rows.items()))


def commands(cases: Row) -> str:
    return table(["", "LLVM", "slimprof", "With `-j 1`", "LLVM's peak RSS",
                  "slimprof's"], (
        [COMMANDS[case],
         *(beside(row, rows["llvm"], "seconds") for row in rows.values()),
         *(beside(rows[name], rows["llvm"], "peak_rss_bytes")
           for name in ("llvm", "slimprof"))]
        for case, rows in cases.items()))


def tools(rows: Row) -> str:
    return table(["", "Time", "Peak RSS"], (
        [f"`{name}`", amount(row, "seconds"), amount(row, "peak_rss_bytes")]
        for name, row in rows.items()))


def reports(rows: Row) -> str:
    return table(["", "Time", "Times that of `top`", "Peak RSS"], (
        [f"`{name}`", amount(row, "seconds"),
         number(row["seconds"] / rows["top"]["seconds"]),
         amount(row, "peak_rss_bytes")] for name, row in rows.items()))


def with_binary(figures: Row) -> str:
    return (f"{reports(figures['rows'])}\n\nThe program has "
            f"{number(figures['bytes'] / 1e6)} MB. In the build that the "
            f"profile has optimised, of the same source, "
            f"{100 * figures['match']:.1f}% of the samples match.")


def many_inputs(rows: Row) -> str:
    return table(["Inputs", "Time", "For each", "Peak RSS"], (
        [count, amount(row, "seconds"),
         f"{number(row['seconds'] * 1e3 / int(count))} ms",
         amount(row, "peak_rss_bytes")] for count, row in rows.items()))


def sizes(cases: Row) -> str:
    """The page has these as plots."""
    keys = ("file_bytes", "load_seconds", "retained_bytes")
    return table(["Functions", "File", "Load", "Retained"], (
        [f"{int(count):,}, `{name}`", *(amount(row, key) for key in keys)]
        for count, rows in cases.items() for name, row in rows.items()))


def large(cases: Row) -> str:
    def cell(row: Row) -> str:
        if "needed_bytes" in row:
            return f"does not fit: {number(row['needed_bytes'] / 1e9)} GB"
        return (f"{amount(row, 'retained_bytes')} / "
                f"{amount(row, 'peak_heap_bytes')}")

    return table(["File", *(amount(rows["arena"], "file_bytes")
                            for rows in cases.values())], (
        [f"`{name}`", *(cell(rows[name]) for rows in cases.values())]
        for name in ["llvm", *backends()]))


def scale(cases: Row) -> str:
    return table(["Functions", "File", "Load", "Index", "Lookups", "Peak RSS",
                  "Bytes a record", "ns a record"], (
        [f"{row['functions']:,}, `{name}`",
         *(amount(row, key)
           for key in ("file_bytes", "load_seconds", "index_seconds",
                       "lookup_seconds", "peak_rss_bytes")),
         number(row["retained_bytes"] / row["records"]),
         number(row["load_seconds"] * 1e9 / row["records"])]
        for rows in cases.values() for name, row in rows.items()))


def suite(cases: Row) -> str:
    names = backends()
    return table(["", "LLVM", *(f"`{name}`" for name in names)], (
        [case, amount(rows["llvm"], "seconds"),
         *(beside(rows[name], rows["llvm"], "seconds")
           if name in rows and (case, name) != ("load", "lazy") else ""
           for name in names)] for case, rows in sorted(cases.items())))


def shapes(columns: Row) -> str:
    return table(["", *columns], (
        [key.replace("_", " "), *(number(c[key]) for c in columns.values())]
        for key in next(iter(columns.values())) if key != "functions"))


def heap_sites(row: Row) -> str:
    return table(["Allocated in", "For", "Retained", "Allocations"], (
        [f"`{site['function'].removeprefix('slimprof::')}`", site["purpose"],
         amount(site, "retained_bytes"), f"{site['allocations']:,}"]
        for site in row["sites"][:4]))


def losses(figures: Row) -> str:
    """Every measured case in which LLVM needs less than a backend."""
    groups = {
        **{f"`opt` on {kind}": rows
           for kind, rows in figures["compiler"]["added"].items()},
        "the fleet": figures["fleet"], **figures["loads"],
        **{f"200 functions ({SELECTIONS[case]})": rows
           for case, rows in figures["selective"].items()},
        **{COMMANDS[case]: rows for case, rows in figures["commands"].items()},
        "`tiny`": figures["scale"]["small"],
        **{f"`{case}`": rows for case, rows in figures["suite"].items()},
    }
    ratios: dict[tuple[str, str], dict[str, float]] = {}
    for case, rows in groups.items():
        for backend, row in rows.items():
            for key, title in {**LOAD_COLUMNS, "seconds": "Time"}.items():
                if key in row and key != "index_seconds" and not (
                        backend.startswith("arena -j")):
                    ratios.setdefault((backend, title), {})[case] = (
                        cost(row, key) / cost(rows["llvm"], key))

    def describe(cases: dict[str, float]) -> str:
        lost = sorted((case for case in cases if cases[case] > 1),
                      key=lambda case: -cases[case])
        worst = ", ".join(f"{case} {cases[case]:.2f}×" for case in lost[:5])
        return f"{len(lost)} of {len(cases)}: {worst}"

    return "\n".join(f"- `{backend}`, {title[0].lower()}{title[1:]}, "
                     f"{describe(cases)}."
                     for (backend, title), cases in sorted(ratios.items())
                     if max(cases.values()) > 1)


MERGES = {"coverage": "`coverage`: 300 runs of one program",
          "pgo": "`pgo`: 500 runs with value profiles",
          "suite": "`suite`: 240 runs of 40 programs",
          "shards": "`shards`: 60 indexed files", "one": "One raw file"}


def instrumentation(figures: Row) -> str:
    def cells(rows: Row) -> list[str]:
        one, two = rows["llvm -j1"], rows["llvm -j2"]
        return [amount(one, "cpu_seconds"),
                beside(rows["slimprof -j1"], one, "cpu_seconds"),
                amount(two, "seconds"),
                beside(rows["slimprof -j2"], two, "seconds"),
                amount(one, "peak_rss_bytes"),
                ", ".join(number(rows[f"slimprof -j{threads}"]
                                 ["peak_rss_bytes"] / 1e6)
                          for threads in (1, 2, 64)) + " MB"]

    return table(["", "LLVM: CPU time, `-j 1`", "Ours", "LLVM: time, `-j 2`",
                  "Ours", "LLVM: peak RSS, `-j 1`", "Ours, `-j` 1, 2, 64"],
                 ([MERGES[name], *cells(rows)]
                  for name, rows in figures.items()))


def profgen_table(rows: Iterable[tuple[str, Row, Row]]) -> str:
    return table(["", "LLVM: time", "Ours", "LLVM: peak RSS", "Ours"], (
        [name, *(cell for key in ("seconds", "peak_rss_bytes")
                 for cell in (amount(llvm, key), beside(ours, llvm, key)))]
        for name, llvm, ours in rows))


def generation(figures: Row) -> str:
    return profgen_table(
        (f"`{kind}` from {source}",
         rows.get(f"llvm {key}", rows["llvm text"]), rows[key])
        for kind, rows in figures.items()
        for key, source in (("text", "text"), ("data", "perf.data"))
    ) + "\n\nWith the text ten times over, our peak RSS is " + " and ".join(
        f"{amount(rows['long'], 'peak_rss_bytes')} for `{kind}`"
        for kind, rows in figures.items()) + "."


def start_up(rows: Row) -> str:
    return profgen_table([(f"{amount(rows, 'dwarf_bytes')} of DWARF, "
                           f"{rows['functions']} functions sampled",
                           rows["llvm text"], rows["text"])])
