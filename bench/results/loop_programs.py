"""The programs of the whole loop, and their inputs."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from runs import ROOT

DRIVERS = ROOT / "bench" / "workloads" / "loop"
FONTS = Path("/usr/share/fonts/truetype/dejavu")


def words(random: Random, most: int) -> str:
    return " ".join(
        "".join(random.choices("etaoinshrdlucmfw", k=random.randint(2, 9)))
        for _ in range(random.randint(1, most)))


def scalar(random: Random, training: bool) -> object:
    """The two inputs of a parser differ in their mix of values."""
    return random.choices(
        [words(random, 4 if training else 7), random.randrange(10**6),
         round(random.uniform(-500, 500), 4), random.random() < 0.5,
         f'{words(random, 2)}\n"é"'],
        [8, 5, 2, 2, 1] if training else [6, 3, 4, 1, 1])[0]


def json_text(training: bool) -> bytes:
    random = Random(training)

    def value(depth: int) -> object:
        kind, size = random.random(), random.randint(1, 7 if training else 9)
        if depth == 0 or kind < 0.5:
            return scalar(random, training)
        if kind < 0.7:
            return [value(depth - 1) for _ in range(size)]
        return {words(random, 1): value(depth - 1) for _ in range(size)}

    return json.dumps([value(3) for _ in range(400)], ensure_ascii=False,
                      indent=2 if training else 1).encode()


def toml_text(training: bool) -> bytes:
    random = Random(training)
    lines = []
    for table in range(150):
        lines += [f"# {words(random, 6)}",
                  f"[{words(random, 1)}.part{table}]"]
        for key in range(random.randint(2, 9 if training else 12)):
            values = [scalar(random, training)
                      for _ in range(random.randint(1, 4))]
            value = values if random.random() < 0.2 else values[0]
            lines.append(f"{words(random, 1)}_{key} = {json.dumps(value)}")
    return "\n".join(lines).encode()


def xml_text(training: bool) -> bytes:
    random = Random(training)

    def element(depth: int) -> str:
        name = words(random, 1)
        tag = name + "".join(
            f' {key}="{words(random, 2)}"' for key in random.sample(
                ["id", "kind", "href", "lang"], random.randint(0, 3)))
        kind = random.random()
        if kind < 0.1:
            return f"<{tag}/>"
        if kind < 0.15:
            return f"<!-- {words(random, 8)} -->"
        if depth == 0 or kind < 0.55:
            inside = words(random, 6 if training else 10) + random.choice(
                ["", "", "", " &amp; co", "&#233;"])
        else:
            inside = "".join(f"\n  {element(depth - 1)}" for _ in range(
                random.randint(1, 6 if training else 5)))
        return f"<{tag}>{inside}</{name}>"

    return f"<all>{''.join(element(4) for _ in range(500))}</all>".encode()


def picture(training: bool) -> bytes:
    """Waves with noise, and flat tiles, as PPM."""
    random = Random(training)
    width, height, tile = (192, 160, 24) if training else (144, 128, 17)
    return f"P6 {width} {height} 255\n".encode() + bytes(
        40 * channel + x // tile if (x // tile + y // tile) % 3 == 0
        else int(120 + 90 * math.sin(x / (tile + channel) + y * y / 4000)
                 + random.randrange(4 if training else 6))
        for y in range(height) for x in range(width) for channel in range(3))


def font(training: bool) -> bytes:
    return (FONTS / ("DejaVuSans.ttf" if training
                     else "DejaVuSerif-Bold.ttf")).read_bytes()


def script(training: bool) -> bytes:
    return (DRIVERS / ("train.js" if training else "measure.js")).read_bytes()


@dataclass(frozen=True)
class Program:
    name: str
    driver: str
    make_input: Callable[[bool], bytes]  # For training, or for measuring.
    rounds: int  # In about a second.
    library: str = ""  # Its source, unless the driver includes that.
    held_out: bool = False  # No choice in the generator rests on it.


PROGRAMS = (
    Program("stb_image", "stb_image.c", picture, 250),
    Program("stb_truetype", "stb_truetype.c", font, 500),
    Program("RapidJSON", "rapidjson.cc", json_text, 2000),
    Program("RapidXml", "rapidxml.cc", xml_text, 750),
    Program("json", "json.rs", json_text, 1000,
            "/usr/share/cargo/registry/json-0.12.4/src/lib.rs"),
    Program("Duktape", "duktape.c", script, 400,
            "/usr/share/duktape/duktape.c", held_out=True),
    Program("toml++", "tomlplusplus.cc", toml_text, 300, held_out=True),
)
