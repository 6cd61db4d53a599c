#!/usr/bin/env python3
"""Runs one node of Apache Cassandra, with Thrift on loopback and a temporary folder, until Ctrl-C.

It needs Maven, which fetches Cassandra the first time, and Java 8.
"""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from examples.cluster import launcher
from examples.cluster.launcher import LOOPBACK

# The last line of releases that speaks Thrift.
RELEASE = launcher.Release("3.11.19", "1.8", ("cassandra-all", "cassandra-thrift"))

# The collector and tuning that Cassandra ships with, but without its assertions.
JVM_OPTIONS = [
    "-Xms4G",
    "-Xmx4G",
    "-Xmn800M",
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


@dataclass(frozen=True)
class Node:
    port: int
    daemon: launcher.Daemon
    folder: Path

    @property
    def pid(self) -> int:
        return self.daemon.process.pid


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


@contextlib.contextmanager
def running(java: str) -> Iterator[Node]:
    RELEASE.check_java(java)
    jars = RELEASE.fetch()
    port, storage_port = launcher.two_free_ports()
    with tempfile.TemporaryDirectory(prefix="colonnade-cassandra-") as folder:
        config = settings(port, storage_port)
        daemon = launcher.Daemon([java, *JVM_OPTIONS], jars, Path(folder), config, {})
        try:
            launcher.wait_until(lambda: launcher.is_listening(LOOPBACK, port), [daemon])
            yield Node(port, daemon, Path(folder))
        finally:
            daemon.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_java_option(parser)
    arguments = parser.parse_args()
    launcher.exit_on_signals()
    with running(arguments.java) as node:
        print(f"Cassandra {RELEASE.version} is ready. To measure it:")
        flags = f"--port {node.port} --pid {node.pid} --data-dir {node.folder}"
        print(f"colonnade bench --api 19.x {flags}", flush=True)
        launcher.watch([node.daemon])


if __name__ == "__main__":
    main()
