"""Runs `colonnade bench` in the same way for every server, and takes the median of its runs."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[1] / "build"

Line = dict[str, Any]  # the figures of one workload or fill, by their names in JSON
Results = dict[str, Line]

# A median would hide a stall or a peak that only one run had.
PEAKS = {"max_us", "server_memory_mb", "peak_disk_mb"}

# A slow call is to be measured, and a large keyspace takes long to drop.
TIMEOUT = 120


def summarize(runs: list[Line]) -> Line:
    """The median of each figure, or the highest of a peak, and then the runs themselves."""
    line: Line = {}
    for key in runs[0]:
        known = [run[key] for run in runs if run[key] is not None]
        combine: Any = max if key in PEAKS else all if key == "steady" else statistics.median
        line[key] = combine(known) if known else None
    return line | {"runs": runs}


def bench(program: Path, title: str, flags: list[str]) -> tuple[Results, str | None]:
    """Returns the lines that were measured, and what cut the benchmark short, if anything did."""
    print(title, file=sys.stderr)
    command = [str(program.absolute()), "bench", "--json", "--timeout", str(TIMEOUT), *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            output, _ = process.communicate()
        finally:
            process.terminate()  # which, unlike a kill, lets it clean up
    if not output:
        sys.exit(process.returncode)
    answer = json.loads(output)
    return {name: summarize(runs) for name, runs in answer["results"].items()}, answer.get("error")


def timing_flags(arguments: argparse.Namespace) -> list[str]:
    flags = ["--seconds", str(arguments.seconds), "--runs", str(arguments.runs)]
    return [
        *flags,
        "--warm-up",
        str(arguments.warm_up),
        "--max-warm-up",
        str(arguments.max_warm_up),
    ]


def hardware() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cores = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return f"{cores}, shared with the client; {memory:.0f} GB of memory."


def method(arguments: argparse.Namespace) -> list[str]:
    """States every setting that the figures depend on."""
    runs = "one run" if arguments.runs == 1 else f"the median of {arguments.runs} runs"
    return [
        f"Scale {arguments.scale:g}. A figure is {runs} of {arguments.seconds:g} s, after passes of"
        f" {arguments.warm_up:g} s until steady, or for at most {arguments.max_warm_up:g} s.",
        hardware(),
    ]


def positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError("write a number above 0")
    return float(text)


def add_program_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--colonnade", type=Path, default=BUILD / "colonnade", metavar="PROGRAM")


def add_options(parser: argparse.ArgumentParser, workloads: str) -> None:
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"default: {workloads}")
    add_program_option(parser)
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="of each (default: 3)")
    for flag, default, meaning in [
        ("--scale", 1, "multiplies the size of the data"),
        ("--seconds", 3, "of each run"),
        ("--warm-up", 2, "seconds of each pass of the warm-up"),
        ("--max-warm-up", 30, "seconds after which an unsteady workload is measured"),
    ]:
        text = f"{meaning} (default: {default})"
        parser.add_argument(flag, type=positive, default=default, metavar="N", help=text)


def check_program(program: Path) -> None:
    if not os.access(program, os.X_OK) or program.is_dir():
        sys.exit(f"there is no program {program}; build it, or give --colonnade")
