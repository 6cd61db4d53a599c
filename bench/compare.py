#!/usr/bin/env python3
"""Measures Colonnade on both APIs and then Cassandra, one at a time, with `colonnade bench`.

Writes performance.md, performance.svg and performance.json into a folder.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1]))

import cassandra
import report
from examples.cluster import launcher

BUILD = Path(__file__).resolve().parents[1] / "build"
CASSANDRA = f"Cassandra {cassandra.RELEASE.version}"

# Java compiles what it has run for a while, so it first makes an unmeasured pass on little data.
REHEARSAL = ["--scale", "0.02"]

BEYOND_CLASSIC = {"series", "trim"}


def bench(program: Path, title: str, flags: list[str]) -> dict[str, Any]:
    print(title, file=sys.stderr)
    command = [str(program.absolute()), "bench", "--json", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            output, _ = process.communicate()
        finally:
            process.terminate()  # which, unlike a kill, lets it clean up
    if process.returncode:
        sys.exit(process.returncode)
    return dict(json.loads(output)["results"])


def timing_flags(arguments: argparse.Namespace) -> list[str]:
    flags = ["--scale", arguments.scale, "--seconds", arguments.seconds]
    return [*flags, "--warm-up", arguments.warm_up]


def measure(arguments: argparse.Namespace) -> Iterator[tuple[str, dict[str, Any]]]:
    program, flags = arguments.colonnade, [*timing_flags(arguments), *arguments.workloads]
    for title, api in [("Colonnade, classic", "classic"), ("Colonnade, 19.x", "19.x")]:
        if api != "classic" or BEYOND_CLASSIC.isdisjoint(map(str.lower, arguments.workloads)):
            yield title, bench(program, title, ["--api", api, *flags])
    with cassandra.running(arguments.java) as node:
        target = ["--api", "19.x", "--port", str(node.port), "--pid", str(node.pid)]
        target += ["--data-dir", str(node.folder)]
        bench(program, f"{CASSANDRA}, warming up", [*target, *flags, *REHEARSAL])
        results = bench(program, CASSANDRA, [*target, *flags])
    yield CASSANDRA, results


def hardware() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cores = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return f"{cores}, shared with the client; {memory:.0f} GB of memory."


def method(arguments: argparse.Namespace) -> list[str]:
    return [
        f"Scale {arguments.scale}; each workload measured for {arguments.seconds} s after"
        f" {arguments.warm_up} s of warm-up.",
        hardware(),
    ]


def add_program_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--colonnade", type=Path, default=BUILD / "colonnade", metavar="PROGRAM")


def add_options(parser: argparse.ArgumentParser, workloads: str) -> None:
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"default: {workloads}")
    add_program_option(parser)
    for flag, default in [("--scale", "1"), ("--seconds", "6"), ("--warm-up", "2")]:
        parser.add_argument(flag, default=default, metavar="N", help=f"default: {default}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, "those that `colonnade bench` runs")
    parser.add_argument("--output", type=Path, default=BUILD / "comparison", metavar="FOLDER")
    cassandra.add_java_option(parser)
    return parser.parse_args()


def check_program(program: Path) -> None:
    if not os.access(program, os.X_OK) or program.is_dir():
        sys.exit(f"there is no program {program}; build it, or give --colonnade")


def main() -> None:
    arguments = parse_arguments()
    launcher.exit_on_signals()
    # What can fail at once does so before minutes are spent.
    check_program(arguments.colonnade)
    cassandra.RELEASE.check_java(arguments.java)
    cassandra.RELEASE.fetch()
    try:
        arguments.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"could not make the folder {arguments.output}: {error.strerror}")

    runs: report.Runs = {}
    for title, results in measure(arguments):
        runs[title] = results
        # Saved at once, so that a later server's failure loses nothing.
        (arguments.output / "performance.json").write_text(json.dumps(runs, indent=2) + "\n")
    markdown = report.markdown(runs, method(arguments))
    (arguments.output / "performance.md").write_text(markdown, encoding="utf-8")
    (arguments.output / "performance.svg").write_text(report.svg(runs), encoding="utf-8")
    print(markdown)
    print(f"The table, the chart and every figure are in {arguments.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
