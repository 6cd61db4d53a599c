#!/usr/bin/env python3
"""Measures Thrift through Colonnade against CQL straight to the same Cassandra 5.0 node.

Prints a table in Markdown. It needs Maven, Java 17 and 5 GB of free memory.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

import colonnade
import measure
import report
from examples.cluster import launcher
from examples.cluster.ring import RELEASE, Options, Ring

WORKLOADS = ["write", "read", "append", "timeline", "comments"]

# `colonnade bench` watches one process, so Thrift is run once for each.
FRONT, BEHIND, STRAIGHT = "Thrift, watching Colonnade", "Thrift, watching Cassandra", "CQL"


def measure_paths(arguments: argparse.Namespace) -> report.Runs:
    program = arguments.colonnade
    flags = ["--scale", str(arguments.scale), *measure.timing_flags(arguments)]
    flags += arguments.workloads or WORKLOADS

    def run(title: str, api: str, port: int, pid: int) -> tuple[str, measure.Results]:
        target = ["--api", api, "--port", str(port), "--pid", str(pid)]
        results, error = measure.bench(program, title, [*target, *flags])
        if error:
            sys.exit(1)  # the benchmark has printed it
        return title, results

    with Ring(Options(full_speed=True, java=arguments.java)) as ring:
        (node,) = ring.start()
        with colonnade.running(program, "--cluster", node.contact_point) as front:
            port = front.port
            runs = [run(FRONT, "19.x", port, front.pid), run(BEHIND, "19.x", port, node.pid)]
        return dict([*runs, run(STRAIGHT, "cql", node.port, node.pid)])


def markdown(runs: report.Runs, method: list[str]) -> str:
    thrift = {
        "Calls a second": report.column(runs[FRONT], report.RATE),
        "p99, in ms": report.column(runs[FRONT], "p99_us", 1000),
        "Colonnade's CPU, in F": report.column(runs[FRONT], report.CPU),
        "Cassandra's CPU, in F": report.column(runs[BEHIND], report.CPU),
    }
    cql = {
        "Calls a second": report.column(runs[STRAIGHT], report.RATE),
        "p99, in ms": report.column(runs[STRAIGHT], "p99_us", 1000),
        "Cassandra's CPU, in F": report.column(runs[STRAIGHT], report.CPU),
    }
    remarks = [
        "CPU is for one call.",
        report.about_floor(runs),
        *report.about_warm_up(runs),
        *method,
    ]
    parts = report.titled("Thrift through Colonnade", thrift)
    parts += report.titled(f"CQL straight to Cassandra {RELEASE.version}", cql)
    return "\n\n".join([*parts, "".join(f"- {line}\n" for line in remarks)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measure.add_options(parser, " ".join(WORKLOADS))
    parser.add_argument("--java", default="java", help="the java of a Java 17 (default: on PATH)")
    arguments = parser.parse_args()
    launcher.exit_on_signals()
    measure.check_program(arguments.colonnade)
    print(markdown(measure_paths(arguments), measure.method(arguments)), end="")


if __name__ == "__main__":
    main()
