#!/usr/bin/env python3
"""Runs one node of Apache Cassandra, with Thrift on loopback and a temporary folder, until Ctrl-C.

It needs Maven, which fetches Cassandra the first time, and Java 8.
"""

import argparse
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

import memory
import process
from examples.cluster import launcher
from examples.cluster.launcher import LOOPBACK

# 2.1 is the fastest on Thrift for most workloads, and 3.11 the last that speaks it.
RELEASES = {
    series: launcher.Release(version, "1.8", ("cassandra-all", "cassandra-thrift"))
    for series, version in [("2.1", "2.1.22"), ("3.11", "3.11.19")]
}

HEAP_MB, YOUNG_MB = 4096, 800

# The collector and tuning that Cassandra ships with, but without its assertions.
JVM_OPTIONS = [
    "-Xss256k",
    "-XX:+AlwaysPreTouch",
    "-XX:-UseBiasedLocking",
    "-XX:StringTableSize=1000003",
    "-XX:+UseParNewGC",
    "-XX:+UseConcMarkSweepGC",
    "-XX:+CMSParallelRemarkEnabled",
    "-XX:SurvivorRatio=8",
    "-XX:MaxTenuringThreshold=1",
    "-XX:CMSInitiatingOccupancyFraction=75",
    "-XX:+UseCMSInitiatingOccupancyOnly",
]


def add_java_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--java", default="java", help="the java of a Java 8 (default: on PATH)")


def settings(thrift_port: int, storage_port: int) -> dict[str, object]:
    """Thrift and gossip are the only listeners: CQL is off, and so is JMX when it has no port."""
    return launcher.common_settings(LOOPBACK, storage_port, [LOOPBACK]) | {
        "cluster_name": "Comparison",
        "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
        "endpoint_snitch": "SimpleSnitch",
        "commitlog_sync_period_in_ms": 10000,
        "start_rpc": True,
        "rpc_port": thrift_port,
        "start_native_transport": False,
        # A slow call is to be measured, not refused.
        "read_request_timeout_in_ms": 30000,
        "write_request_timeout_in_ms": 30000,
        "tombstone_failure_threshold": 2**31 - 1,
    }


def heap_options(limit: memory.Limit | None) -> list[str]:
    """Like Cassandra's own script, it gives the young generation at most a quarter."""
    heap = limit.own_megabytes if limit else HEAP_MB
    return [f"-Xms{heap}M", f"-Xmx{heap}M", f"-Xmn{min(YOUNG_MB, heap // 4)}M"]


@contextlib.contextmanager
def running(
    release: launcher.Release, java: str, limit: memory.Limit | None = None
) -> Iterator[tuple[process.Server, launcher.Daemon]]:
    release.check_java(java)
    jars = release.fetch()
    port, storage_port = launcher.two_free_ports()
    with process.temporary_folder() as folder, memory.confined(limit) as prefix:
        command = [*prefix, java, *heap_options(limit), *JVM_OPTIONS]
        daemon = launcher.Daemon(command, jars, folder, settings(port, storage_port), {})
        try:
            launcher.wait_until(lambda: launcher.is_listening(LOOPBACK, port), [daemon])
            yield process.Server(port, daemon.process.pid, folder), daemon
        finally:
            daemon.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_java_option(parser)
    parser.add_argument("--release", choices=RELEASES, default="3.11", help="default: 3.11")
    arguments = parser.parse_args()
    launcher.exit_on_signals()
    release = RELEASES[arguments.release]
    with running(release, arguments.java) as (server, daemon):
        print(f"Cassandra {release.version} is ready. To measure it:")
        print(f"colonnade bench --api 19.x {' '.join(server.flags())}", flush=True)
        launcher.watch([daemon])


if __name__ == "__main__":
    main()
