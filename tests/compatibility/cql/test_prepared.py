"""After a change of the schema, each driver's prepared statements are right or give an error.

prepared/ has a program for each driver. It takes a port, and answers each line of its input with
"ok" and the rows, or with "error" and a message:

    run TEXT      Prepares TEXT unless it has done so, and executes it in pages of one row. It binds
                  5 to a number, and to a user type 97 for the field a, 98 for b and 99 for c.
    pause TEXT    The same, but after the first row it prints "paused" and waits for a line.
    forget        Does what an application does to prepare its statements anew.
"""

import os
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import PATIENCE, native
from support.drivers import install

PROGRAMS = Path(__file__).with_name("prepared")
DRIVERS = ["gocql1", "gocql2", "java3", "java4", "node", "python"]


def command_for(name):
    """Returns a command and its settings."""
    folder = install(name.rstrip("1234"))
    if name == "python":
        return [folder / "bin/python", "-B", "-E", PROGRAMS / "client.py"], {}
    if name == "node":
        return [folder / "node", PROGRAMS / "client.js"], {"NODE_PATH": f"{folder}/node_modules"}
    if name.startswith("gocql"):
        return [folder / name[-1] / "client"], {}
    folder /= name[-1]
    path = f"{folder}:{folder}/jars/*"
    return ["java", "-XX:TieredStopAtLevel=1", "-cp", path, f"Client{name[-1]}"], {}


class Driver:
    def __init__(self, name, child):
        self.child = child
        self.takes_new_ids = name.startswith("gocql")

    def ask(self, line):
        print(line, file=self.child.stdin, flush=True)
        answer = self.child.stdout.readline()
        assert answer, f"the driver has ended, or was stuck, at: {line}"
        return answer.strip()

    def run(self, text):
        return self.ask(f"run {text}")


@pytest.fixture(params=DRIVERS)
def driver(request, server):
    command, settings = command_for(request.param)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*command, str(server.cql_port)], env=os.environ | settings, **pipes
    ) as child:
        watchdog = threading.Timer(3 * PATIENCE, child.kill)
        watchdog.start()
        yield Driver(request.param, child)
        watchdog.cancel()
        child.kill()


@dataclass
class Case:
    """$ stands for a keyspace of its own, which starts as START makes it."""

    statement: str
    change: str
    rows: str = ""  # of a SELECT, after the change


KEYSPACE = f"CREATE KEYSPACE $ WITH {native.ONE_COPY}"
START = f"""{KEYSPACE}; CREATE TYPE $.pair (a int, b int);
    CREATE TABLE $.t (k int PRIMARY KEY, v int, w int); INSERT INTO $.t (k, v, w) VALUES (1, 2, 3);
    CREATE TABLE $.s (k int PRIMARY KEY, u frozen<pair>);
    INSERT INTO $.s (k, u) VALUES (1, {{a: 1, b: 2}})"""
FLOAT_TABLE = "CREATE TABLE $.t (k int PRIMARY KEY, v float, w int)"
FLOAT_COLUMN = "ALTER TABLE $.t DROP v; ALTER TABLE $.t ADD v float"
SWAPPED_FIELDS = """DROP TABLE $.s; DROP TYPE $.pair; CREATE TYPE $.pair (b int, a int);
    CREATE TABLE $.s (k int PRIMARY KEY, u frozen<pair>)"""
SET_V, SET_U = "UPDATE $.t SET v = ? WHERE k = 1", "UPDATE $.s SET u = ? WHERE k = 1"
T, S = "SELECT * FROM $.t", "SELECT * FROM $.s"

# Every driver has to get these right.
KEPT_MARKERS = [
    Case(T, "ALTER TABLE $.t ADD a int; UPDATE $.t SET a = 7 WHERE k = 1", "(a=7 k=1 v=2 w=3)"),
    Case(T, "ALTER TABLE $.t DROP v", "(k=1 w=3)"),
    Case(T, "ALTER TABLE $.t RENAME k TO z", "(v=2 w=3 z=1)"),
    Case(
        T,
        "ALTER TABLE $.t DROP w; ALTER TABLE $.t ADD a int; UPDATE $.t SET a = 7 WHERE k = 1",
        "(a=7 k=1 v=2)",
    ),
    Case("SELECT v FROM $.t", f"{FLOAT_COLUMN}; UPDATE $.t SET v = 1.5 WHERE k = 1", "(v=1.5)"),
    Case(
        "SELECT v FROM $.t WHERE k = ?",
        f"DROP KEYSPACE $; {KEYSPACE}; {FLOAT_TABLE}; UPDATE $.t SET v = 1.5 WHERE k = 5",
        "(v=1.5)",
    ),
    Case(S, "ALTER TYPE $.pair RENAME a TO c", "(k=1 u=(b=2 c=1))"),
    Case(
        S, f"{SWAPPED_FIELDS}; UPDATE $.s SET u = {{a: 1, b: 2}} WHERE k = 1", "(k=1 u=(a=1 b=2))"
    ),
    Case(SET_V, "ALTER TABLE $.t ADD a int"),
    Case(SET_V, f"DROP KEYSPACE $; {START}"),
]

# These may give an error until they are prepared anew. Each comes with the query that finds its row
# once it has stored the right value.
FIVE = "SELECT k FROM $.t WHERE v = 5.0 ALLOW FILTERING"
FIELDS = "SELECT k FROM $.s WHERE u = {%s} ALLOW FILTERING"
CHANGED_MARKERS = [
    (Case(SET_V, FLOAT_COLUMN), FIVE),
    (Case(SET_V, f"DROP TABLE $.t; {FLOAT_TABLE}"), FIVE),
    (Case(SET_V, f"DROP KEYSPACE $; {KEYSPACE}; {FLOAT_TABLE}"), FIVE),
    (Case(SET_U, SWAPPED_FIELDS), FIELDS % "a: 97, b: 98"),
    (Case(SET_U, "ALTER TYPE $.pair ADD c int"), FIELDS % "a: 97, b: 98, c: 99"),
]


class Keyspace:
    """One case, from before its change."""

    def __init__(self, server, driver, name, case):
        self.server, self.driver, self.name, self.case = server, driver, name, case
        self.statement = case.statement.replace("$", name)
        self(START)
        assert self.run().startswith("ok")

    def __call__(self, script):
        wire = native.connect(self.server)
        results = [wire(text) for text in script.replace("$", self.name).split(";")]
        wire.close()
        return results[-1]

    def run(self):
        return self.driver.run(self.statement)


# What can come between a change and the driver's next use of its statement.


def others_prepare(server, driver, texts):
    wire = native.connect(server)
    for text in texts:
        wire.prepare(text)


def eviction(server, driver, texts):
    wire = native.connect(server)
    for number in range(18):
        wire.prepare(f"SELECT key FROM system.local -- {number} {'x' * 1_000_000}")


def restart(server, driver, texts):
    server.stop()
    server.start(cql_port=server.cql_port)
    deadline, answers = time.monotonic() + PATIENCE, 0
    # A driver may still have a closed connection beside a new one.
    while answers < 10:
        assert time.monotonic() < deadline
        answers = answers + 1 if driver.run("SELECT key FROM system.local")[:2] == "ok" else 0
        time.sleep(0.01)


def check_changes(server, driver, interlude):
    cases = KEPT_MARKERS + [case for case, _ in CHANGED_MARKERS]
    spaces = [
        Keyspace(server, driver, f"{interlude.__name__}{n}", it) for n, it in enumerate(cases)
    ]
    for space in spaces:
        space(space.case.change)
    interlude(server, driver, [space.statement for space in spaces])
    for space in spaces[: len(KEPT_MARKERS)]:
        assert space.run() == f"ok {space.case.rows}".strip(), (space.name, space.case)

    changed = list(zip(spaces[len(KEPT_MARKERS) :], CHANGED_MARKERS, strict=True))
    if not driver.takes_new_ids:
        for space, (case, _) in changed * 2:
            table = S if case.statement == SET_U else T
            before, answer = space(table), space.run()
            assert "prepare it again" in answer, (space.name, case)
            assert space(table) == before
        assert driver.ask("forget") == "ok"
    for space, (case, query) in changed:
        assert (space.run(), space(query)) == ("ok", [(1,)]), (space.name, case)


def check_a_change_that_is_undone(server, driver):
    space = Keyspace(server, driver, "undone", Case(SET_V, FLOAT_COLUMN))
    space(FLOAT_COLUMN)
    eviction(server, driver, [])
    space.run()
    space(FLOAT_COLUMN.replace("float", "int"))
    assert (space.run(), space("SELECT v FROM $.t")) == ("ok", [(5,)])


def check_a_change_between_pages(server, driver):
    space = Keyspace(server, driver, "paged", Case(T, "ALTER TABLE $.t ADD a int"))
    for key in range(2, 6):
        space(f"INSERT INTO $.t (k, v, w) VALUES ({key}, 2, 3)")
    assert driver.ask(f"pause {space.statement}") == "paused"
    space(space.case.change)
    assert "run the query again" in driver.ask("")
    assert space.run().count("v=2 w=3") == 5


def test_schema_changes(server, driver):
    """One test for each driver, since starting it is much of the time."""
    for interlude in others_prepare, eviction, restart:
        check_changes(server, driver, interlude)
    check_a_change_that_is_undone(server, driver)
    check_a_change_between_pages(server, driver)
