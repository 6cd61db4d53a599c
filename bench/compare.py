#!/usr/bin/env python3
"""Measures Colonnade, Cassandra and Valkey, one at a time, with `colonnade bench`.

Adds the figures to performance.json in a folder, and writes performance.md and performance.svg
from all that it holds.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

import cassandra
import measure
import memory
import report
from examples.cluster import launcher
from saved import BEYOND_MEMORY, USUAL, Saved
from servers import ON_DISK, SERVERS

# With --memory. Values of the usual 34 bytes would take Cassandra an hour to load.
TIMES_THE_MEMORY, VALUE_SIZE = 10, 1000
COLUMNS, ROWS_AT_SCALE_1 = 5, 10**6  # in `colonnade bench`
ROW_WORKLOADS = ["read", "write"]
MIN_MEMORY = 192  # which leaves the least MemoryInMB


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    measure.add_options(parser, "those that `colonnade bench` runs")
    parser.add_argument("--servers", metavar="A,B", help=f"default: {','.join(SERVERS)}")
    parser.add_argument(
        "--memory", type=int, metavar="MB", help="give each this much, and ten times as much data"
    )
    parser.add_argument(
        "--cgroup", type=Path, metavar="FOLDER", help="to make cgroups in (default: the script's)"
    )
    output = measure.BUILD / "comparison"
    parser.add_argument("--output", type=Path, default=output, metavar="FOLDER")
    cassandra.add_java_option(parser)
    parser.add_argument("--valkey", default="valkey-server", help="its server (default: on PATH)")
    arguments = parser.parse_args()

    possible = list(SERVERS) if arguments.memory is None else ON_DISK
    arguments.servers = arguments.servers.split(",") if arguments.servers else possible
    arguments.workloads = [name.lower() for name in arguments.workloads]
    if unknown := [name for name in arguments.servers if name not in possible]:
        parser.error(f"--servers: cannot measure {unknown[0]!r}; choose from {','.join(possible)}")
    if arguments.memory is not None:
        if arguments.memory < MIN_MEMORY:
            parser.error(f"--memory: give at least {MIN_MEMORY}")
        if set(arguments.workloads) - set(ROW_WORKLOADS):
            parser.error(f"--memory is for the workloads {' and '.join(ROW_WORKLOADS)}")
        arguments.workloads = arguments.workloads or ROW_WORKLOADS
    elif arguments.cgroup:
        parser.error("--cgroup is for --memory")
    return arguments


def begin_usual(saved: Saved, arguments: argparse.Namespace) -> list[str]:
    """Returns the flags that set the size of the data."""
    saved.begin(USUAL, "Side by side", measure.method(arguments))
    return ["--scale", str(arguments.scale)]


def begin_beyond_memory(
    saved: Saved, arguments: argparse.Namespace, limit: memory.Limit
) -> list[str]:
    times = TIMES_THE_MEMORY * arguments.scale
    rows = round(times * (limit.megabytes << 20) / (COLUMNS * VALUE_SIZE))
    data = (
        f"The data is {times * limit.megabytes:,.0f} MB that does not compress: {rows:,} rows of"
        f" {COLUMNS} values of {VALUE_SIZE:,} bytes."
    )
    method = [data, memory.describe(limit), *measure.method(arguments)]
    saved.begin(BEYOND_MEMORY, f"Data {times:g} times the memory", method)
    saved.add("valkey", "Valkey", {}, "it keeps all data in memory, so it cannot hold this much")
    return ["--scale", str(rows / ROWS_AT_SCALE_1), "--value-size", str(VALUE_SIZE)]


def main() -> None:
    arguments = parse_arguments()
    launcher.exit_on_signals()
    # What can fail at once does so before minutes are spent.
    measure.check_program(arguments.colonnade)
    chosen = {
        name: SERVERS[name].check(arguments)
        for name in arguments.servers
        if not arguments.workloads or any(map(SERVERS[name].can_run, arguments.workloads))
    }
    if not chosen:
        sys.exit("none of those servers can run those workloads")
    try:
        arguments.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"could not make the folder {arguments.output}: {error.strerror}")
    saved = Saved(arguments.output / "performance.json")
    limit = memory.find_limit(arguments.memory, arguments.cgroup) if arguments.memory else None
    flags = begin_beyond_memory(saved, arguments, limit) if limit else begin_usual(saved, arguments)
    flags += measure.timing_flags(arguments)
    for name in chosen:
        SERVERS[name].fetch()

    failed = []
    for name, title in chosen.items():
        server = SERVERS[name]
        workloads = filter(server.can_run, arguments.workloads)
        with server.running(arguments, limit) as target:
            all_flags = ["--api", server.api, *target, *flags, *workloads]
            results, failure = measure.bench(arguments.colonnade, title, all_flags)
        failed += [title] if failure else []
        note = failure and f"its run was cut short: {failure.splitlines()[0]}"
        saved.add(name, title, results, note)
        # Written at once, so that a later server's failure loses nothing.
        saved.write(list(SERVERS))
        markdown = report.markdown(saved.comparisons)
        (arguments.output / "performance.md").write_text(markdown, encoding="utf-8")
        svg = report.svg(saved.comparisons)
        (arguments.output / "performance.svg").write_text(svg, encoding="utf-8")
    print(markdown)
    print(f"The tables, the chart and every figure are in {arguments.output}", file=sys.stderr)
    if failed:
        sys.exit(f"not everything was measured for {' and '.join(failed)}")


if __name__ == "__main__":
    main()
