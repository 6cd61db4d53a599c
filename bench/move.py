#!/usr/bin/env python3
"""Times import, copy, verify and export between two local servers, for rows of several layouts.

Prints a table in Markdown.
"""

import argparse
import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

import colonnade
import measure
from chart import figure
from examples.cluster import launcher

KEYSPACE, FAMILY = "ColonnadeBench", "Moved"
VALUE_BYTES = 34
COMMANDS = ["import", "copy", "verify", "export"]


@dataclass(frozen=True)
class Layout:
    title: str
    line: int  # columns on one line of the file
    lines_in_row: int
    is_super: bool = False


LAYOUTS = [
    Layout("Rows of 1 column", 1, 1),
    Layout("Rows of 5 columns", 5, 1),
    Layout("Rows of 50 super columns, of 4 columns each", 4, 50, is_super=True),
    Layout("One row", 1000, sys.maxsize),
]


def records(layout: Layout, columns: int) -> Iterator[dict[str, object]]:
    kind = "Super" if layout.is_super else "Standard"
    family = {"keyspace": KEYSPACE, "name": FAMILY, "column_type": kind}
    yield {"format": "colonnade-export", "version": 1}
    yield {"schema": {"name": KEYSPACE, "cf_defs": [family]}}
    chance = random.Random(0)
    for line, first in enumerate(range(0, columns, layout.line)):
        row = {"keyspace": KEYSPACE, "family": FAMILY, "key": f"row{line // layout.lines_in_row}"}
        super_column = {"super": f"s{line:09}"} if layout.is_super else {}
        data = [
            [f"c{number:09}", chance.randbytes(VALUE_BYTES // 2).hex(), 1]
            for number in range(first, min(first + layout.line, columns))
        ]
        yield {**row, **super_column, "columns": data}
    yield {"end": True, "columns": columns, "left_out": 0}


def timed(command: list[str], folder: Path) -> str:
    """Runs it, and returns its seconds and its most resident megabytes."""
    with tempfile.TemporaryFile("w+") as log:
        started = time.monotonic()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            process.terminate()
        seconds = time.monotonic() - started
        if status:
            log.seek(0)
            sys.exit(log.read())
    return f"{figure(seconds)} s, {usage.ru_maxrss / 1024:.0f} MB"


def side(name: str, port: int) -> list[str]:
    return [f"--{name}", f"{launcher.LOOPBACK}:{port}"]


def time_commands(program: Path, layout: Layout, columns: int) -> list[str]:
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="colonnade-bench-")))
        with (folder / "in.jsonl").open("w") as file:
            file.writelines(json.dumps(record) + "\n" for record in records(layout, columns))
        first, second = (cleanup.enter_context(colonnade.running(program)).port for _ in range(2))
        between = [*side("from", first), *side("to", second)]
        flags = {
            "import": [*side("to", first), "in.jsonl"],
            "copy": between,
            "verify": between,
            "export": [*side("from", second), "out.jsonl"],
        }
        return [timed([str(program.absolute()), name, *flags[name]], folder) for name in COMMANDS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measure.add_program_option(parser)
    parser.add_argument("--columns", type=int, default=10**6, metavar="N", help="default: 1000000")
    arguments = parser.parse_args()
    launcher.exit_on_signals()
    measure.check_program(arguments.colonnade)
    print(f"| {arguments.columns:,} columns in | {' | '.join(f'`{it}`' for it in COMMANDS)} |")
    print("|---|" + "--:|" * len(COMMANDS))
    for layout in LAYOUTS:
        cells = time_commands(arguments.colonnade, layout, arguments.columns)
        print(f"| {layout.title} | {' | '.join(cells)} |", flush=True)
    print(f"\n{measure.hardware()}")


if __name__ == "__main__":
    main()
