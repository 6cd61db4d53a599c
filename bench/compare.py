#!/usr/bin/env python3
"""Measures Colonnade on both APIs and then Cassandra, one at a time, with `colonnade bench`.

Writes performance.md, performance.svg and performance.json into a folder.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

import cassandra
from chart import Panel, draw, figure

BUILD = Path(__file__).resolve().parents[1] / "build"
CASSANDRA = f"Cassandra {cassandra.VERSION}"

# Java compiles what it has run for a while. This pass is not measured.
REHEARSAL = ["--scale", "0.02", "--seconds", "2"]

Runs = dict[str, dict[str, Any]]  # by server, the "results" of its JSON


def bench(program: Path, title: str, flags: list[str]) -> dict[str, Any]:
    print(title, file=sys.stderr)
    command = [str(program), "bench", "--json", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            output, _ = process.communicate()
        finally:
            process.terminate()  # which, unlike a kill, lets it clean up
    if process.returncode:
        sys.exit(process.returncode)
    return dict(json.loads(output)["results"])


def measure(arguments: argparse.Namespace) -> Runs:
    program, chosen = arguments.colonnade, arguments.workloads
    flags = ["--scale", arguments.scale, "--seconds", arguments.seconds]
    flags += ["--warm-up", arguments.warm_up, *chosen]
    runs = {
        title: bench(program, title, ["--api", api, *flags])
        for title, api in [("Colonnade, classic", "classic"), ("Colonnade, 19.x", "19")]
    }
    with cassandra.running(arguments.java) as node:
        target = ["--api", "19", "--port", str(node.port), "--pid", str(node.pid)]
        bench(program, f"{CASSANDRA}, warming up", [*target, *REHEARSAL, *chosen])
        runs[CASSANDRA] = bench(program, CASSANDRA, [*target, *flags])
    return runs


def across(runs: Runs, key: str, unit: float = 1) -> dict[str, list[float]]:
    """Maps each workload that has this figure to a list with each server's."""
    return {
        name: [run[name][key] / unit for run in runs.values()]
        for name in runs[CASSANDRA]
        if not re.match("floor|fill-|drain-", name) and all(run[name][key] for run in runs.values())
    }


def floors(runs: Runs) -> list[float]:
    return sorted(run["floor"]["server_cpu_us"] for run in runs.values())


def panels(runs: Runs) -> dict[str, Panel]:
    """One F serves all the runs, so that its own drift does not show as a difference."""
    floor = statistics.median(floors(runs))
    return {
        "rate": Panel("Calls a second", across(runs, "calls_per_second")),
        "cpu": Panel("Server CPU for a call, in F", across(runs, "server_cpu_us", floor)),
        "p99": Panel("p99, in ms", across(runs, "p99_us", 1000)),
    }


def table(runs: Runs) -> list[str]:
    columns = panels(runs).values()
    lines = [
        f"Each cell gives {' / '.join(f'**{server}**' for server in runs)}.\n",
        f"| Workload | {' | '.join(column.title for column in columns)} |",
        "|---|" + "--:|" * len(columns),
    ]
    for name in across(runs, "calls"):
        cells = (" / ".join(map(figure, column.groups.get(name, []))) for column in columns)
        lines.append(f"| `{name}` | {' | '.join(cells)} |")
    return lines


def notes(runs: Runs, arguments: argparse.Namespace) -> list[str]:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cores = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    peaks = [max(sizes) for sizes in zip(*across(runs, "server_memory_mb").values(), strict=True)]
    least, middle, most = map(figure, floors(runs))
    return [
        f"- F is {middle} µs, the median of the three runs' floors ({least} to {most}).",
        f"- Peak resident memory, in MB: {' / '.join(map(figure, peaks))}.",
        f"- Scale {arguments.scale}; each workload measured for {arguments.seconds} s after"
        f" {arguments.warm_up} s of warm-up.",
        f"- {cores}, shared with the client; {memory:.0f} GB of memory.",
    ]


def chart(runs: Runs) -> str:
    """Leaves out the feed, whose rate is fixed and whose CPU is shared with its reader."""
    rate, cpu = (panels(runs)[name].groups for name in ("rate", "cpu"))
    shown = [
        Panel("Calls a second (more is better)", {name: rate[name] for name in cpu}),
        Panel("Server CPU for a call, in F (less is better)", cpu),
    ]
    return draw(f"Colonnade and {CASSANDRA}", list(runs), shown)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help="default: all")
    parser.add_argument("--colonnade", type=Path, default=BUILD / "colonnade", metavar="PROGRAM")
    parser.add_argument("--output", type=Path, default=BUILD / "comparison", metavar="FOLDER")
    cassandra.add_java_option(parser)
    for flag, default in [("--scale", "1"), ("--seconds", "6"), ("--warm-up", "2")]:
        parser.add_argument(flag, default=default, metavar="N", help=f"default: {default}")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    cassandra.exit_on_signals()
    # What can fail at once does so before minutes are spent.
    if not arguments.colonnade.is_file():
        sys.exit(f"there is no {arguments.colonnade}; build it, or give --colonnade")
    cassandra.check_java(arguments.java)
    cassandra.fetch()
    arguments.output.mkdir(parents=True, exist_ok=True)

    runs = measure(arguments)
    (arguments.output / "performance.json").write_text(json.dumps(runs, indent=2) + "\n")
    markdown = "\n".join([*table(runs), "", *notes(runs, arguments), ""])
    (arguments.output / "performance.md").write_text(markdown, encoding="utf-8")
    (arguments.output / "performance.svg").write_text(chart(runs), encoding="utf-8")
    print(markdown)
    print(f"The table, the chart and every figure are in {arguments.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
