#!/usr/bin/env python3
"""Runs one node of Apache Cassandra, with Thrift on loopback and a temporary folder, until Ctrl-C.

It needs Maven, which fetches Cassandra the first time, and Java 8.
"""

import argparse
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

VERSION = "3.11.19"
LOOPBACK = "127.0.0.1"
SECONDS_TO_START = 180

# The collector and tuning that Cassandra ships with, but without its assertions.
JVM_OPTIONS = [
    "-Xms4G",
    "-Xmx4G",
    "-Xmn800M",
    "-Xss256k",
    "-XX:+AlwaysPreTouch",
    "-XX:-UseBiasedLocking",
    "-XX:+PerfDisableSharedMem",
    "-XX:StringTableSize=1000003",
    "-XX:+UseParNewGC",
    "-XX:+UseConcMarkSweepGC",
    "-XX:+CMSParallelRemarkEnabled",
    "-XX:SurvivorRatio=8",
    "-XX:MaxTenuringThreshold=1",
    "-XX:CMSInitiatingOccupancyFraction=75",
    "-XX:+UseCMSInitiatingOccupancyOnly",
    "-Djava.net.preferIPv4Stack=true",
    "-Dcassandra-foreground=yes",
    "-Dcassandra.skip_wait_for_gossip_to_settle=0",
]

# Warnings would cost it a line for each large batch, and for each read of the queue.
LOGBACK = """<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %msg%n</pattern></encoder>
  </appender>
  <root level="ERROR"><appender-ref ref="out"/></root>
</configuration>
"""


@dataclass(frozen=True)
class Node:
    port: int
    pid: int


def add_java_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--java", default="java", help="the java of a Java 8 (default: on PATH)")


def check_java(java: str) -> None:
    if not shutil.which(java):
        sys.exit(f"there is no program {java}; give the java of a Java 8 with --java")
    said = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    if 'version "1.8.' not in said:
        sys.exit(f"Cassandra {VERSION} needs Java 8; give one with --java. {java} says:\n{said}")


def fetch() -> Path:
    """Returns the folder of Cassandra's jars, which is there only once it is whole."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "colonnade"
    jars = cache / f"cassandra-{VERSION}"
    if jars.is_dir():
        return jars
    if not shutil.which("mvn"):
        sys.exit("Maven is needed to fetch Cassandra (Debian: maven)")
    print(f"Fetching Cassandra {VERSION} into {jars}", file=sys.stderr)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        shutil.copy(Path(__file__).with_name("pom.xml"), folder)
        command = ["mvn", "--batch-mode", "--quiet", "dependency:copy-dependencies"]
        command += [f"-Dcassandra.version={VERSION}", "-DoutputDirectory=jars"]
        if subprocess.run(command, cwd=folder, stdout=sys.stderr).returncode:
            sys.exit("Maven could not fetch Cassandra")
        Path(folder, "jars").rename(jars)
    return jars


def two_free_ports() -> tuple[int, int]:
    with socket.create_server((LOOPBACK, 0)) as one, socket.create_server((LOOPBACK, 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


def settings(thrift_port: int, storage_port: int) -> dict[str, object]:
    """Thrift and gossip are the only listeners: CQL is off, and so is JMX when it has no port."""
    return {
        "cluster_name": "Comparison",
        "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
        "endpoint_snitch": "SimpleSnitch",
        "commitlog_sync": "periodic",
        "commitlog_sync_period_in_ms": 10000,
        "listen_address": LOOPBACK,
        "storage_port": storage_port,
        "seed_provider": [
            {
                "class_name": "org.apache.cassandra.locator.SimpleSeedProvider",
                "parameters": [{"seeds": LOOPBACK}],
            }
        ],
        "start_rpc": True,
        "rpc_address": LOOPBACK,
        "rpc_port": thrift_port,
        "start_native_transport": False,
        "auto_snapshot": False,
        # A slow call is to be measured, not refused.
        "read_request_timeout_in_ms": 30000,
        "write_request_timeout_in_ms": 30000,
        "tombstone_failure_threshold": 2**31 - 1,
    }


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


@contextlib.contextmanager
def running(java: str) -> Iterator[Node]:
    check_java(java)
    jars = fetch()
    port, storage_port = two_free_ports()
    with tempfile.TemporaryDirectory(prefix="colonnade-cassandra-") as name:
        folder = Path(name)
        config, log_path = folder / "cassandra.yaml", folder / "log"
        config.write_text(json.dumps(settings(port, storage_port)))  # JSON is YAML
        (folder / "logback.xml").write_text(LOGBACK)
        command = [java, *JVM_OPTIONS, f"-javaagent:{next(jars.glob('jamm-*.jar'))}"]
        command += [f"-Dcassandra.config={config.as_uri()}", f"-Dcassandra.storagedir={folder}"]
        command += [f"-Djava.io.tmpdir={folder}", f"-Dcassandra.triggers_dir={folder}"]
        command += ["-cp", f"{folder}:{jars}/*", "org.apache.cassandra.service.CassandraDaemon"]
        with log_path.open("wb") as log:
            # In a session of its own, Ctrl-C leaves it up for a benchmark to drop its keyspace.
            process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        try:
            deadline = time.monotonic() + SECONDS_TO_START
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"Cassandra did not start:\n{log_path.read_text(errors='replace')}")
                time.sleep(0.2)
            yield Node(port, process.pid)
        finally:
            process.kill()
            process.wait()


def exit_on_signals() -> None:
    """Makes each of them unwind the stack, and so stop the node."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda caught, _frame: sys.exit(128 + caught))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_java_option(parser)
    arguments = parser.parse_args()
    exit_on_signals()
    with running(arguments.java) as node:
        print(f"Cassandra {VERSION} is ready. To measure it:")
        print(f"colonnade bench --api 19 --port {node.port} --pid {node.pid}", flush=True)
        os.waitid(os.P_PID, node.pid, os.WEXITED | os.WNOWAIT)
        sys.exit("Cassandra stopped")


if __name__ == "__main__":
    main()
