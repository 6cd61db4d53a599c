"""examples/sensors, run as its README says."""

import contextlib
import re
import signal
import socket
import subprocess
import sys
import time
from datetime import date, datetime, timedelta
from xml.etree import ElementTree

import pytest

from support import PATIENCE, SOURCE

FOLDER = SOURCE / "examples/sensors"
WEEK = 7 * 24 * 3600


class Sensors:
    def __init__(self, folder, port):
        self.folder, self.port = folder, port

    @contextlib.contextmanager
    def started(self, *words):
        command = [sys.executable, "-B", FOLDER / "sensors.py", *words, f"--port={self.port}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.folder, text=True, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def finish(self, process, status=0):
        """Returns the output or, after a failure, the errors."""
        output, errors = process.communicate(timeout=2 * PATIENCE)
        assert (process.returncode, bool(errors)) == (status, bool(status)), errors
        assert "Traceback" not in errors
        return errors or output

    def run(self, *words, status=0):
        with self.started(*words) as process:
            return self.finish(process, status)


@pytest.fixture
def sensors(server, tmp_path):
    return Sensors(tmp_path, server.cql_port)


def read_chart(path):
    """Returns the least, mean and greatest value at each x, as read off the picture's axis."""
    svg = ElementTree.parse(path)
    paths = {node.get("class"): node.get("d") for node in svg.findall(".//{*}path")}
    ticks = [float(node.text) for node in svg.findall(".//{*}text[@x='-8']")]
    bottom = float(re.match(r"M0,([\d.]+)", paths["grid"])[1])

    def value(y):
        return ticks[-1] - (ticks[-1] - ticks[0]) * float(y) / bottom

    means = dict(re.findall(r"(\d+)\.5,([\d.]+)", paths["mean"]))
    return {
        int(x): (value(least), value(means[x]), value(most))
        for x, least, most in re.findall(r"M(\d+)\.5,([\d.]+)V([\d.]+)", paths["range"])
    }


def wait_for_a_reading(process, db):
    assert process.stdout.readline().startswith("Feeding 10 sensors")
    deadline = time.monotonic() + PATIENCE
    while not db("SELECT at FROM sensors.readings LIMIT 1"):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_feed_stores_100_readings_a_second_from_each_sensor(sensors, db):
    assert "Stored 200 readings" in sensors.run("feed", "--seconds", "0.2")
    rows = db("SELECT day, sensor, at, TTL(value) FROM sensors.readings")
    start = min(at for _, _, at, _ in rows)
    assert sorted((sensor, at) for _, sensor, at, _ in rows) == [
        (sensor, start + timedelta(milliseconds=10 * i)) for sensor in range(10) for i in range(20)
    ]
    assert all(day.date() == at.date() and WEEK - 3600 < ttl <= WEEK for day, _, at, ttl in rows)


def test_ctrl_c_ends_a_feed_with_what_it_counted_stored(sensors, db):
    with sensors.started("feed") as process:
        wait_for_a_reading(process, db)
        process.send_signal(signal.SIGINT)
        stored = int(re.search(r"Stored ([\d,]+)", sensors.finish(process))[1].replace(",", ""))
    # The signal may fall between sending a write and noting it.
    assert db("SELECT COUNT(*) FROM sensors.readings")[0][0] in (stored, stored + 1)


def test_a_feed_ends_when_its_server_does(sensors, server, db):
    with sensors.started("feed") as process:
        wait_for_a_reading(process, db)
        server.kill()
        assert f"127.0.0.1:{sensors.port}: " in sensors.finish(process, 1)


def test_a_plot_shows_the_rows_of_a_backfilled_day(sensors, db):
    assert "Stored 8,640 readings" in sensors.run("backfill", "2024-02-29", "--rate", "0.01")
    day, midnight = date(2024, 2, 29), datetime(2024, 2, 29)
    select = "SELECT at, value FROM sensors.readings WHERE day = ? AND sensor = 3"
    assert [at for at, _ in db(select, day)] == [
        midnight + timedelta(seconds=100 * i) for i in reversed(range(864))
    ]

    # Enough more for a second page, and one row that has no value.
    insert = (
        "INSERT INTO sensors.readings (day, sensor, at, value) VALUES ('2024-02-29', 3, {}, {});"
    )
    noon = 1709208000001
    more = "".join(insert.format(noon + 50 * i, i % 31) for i in range(4500))
    db(f"BEGIN UNLOGGED BATCH {more} {insert.format(noon + 1, 'null')} APPLY BATCH")
    assert "Plotted 5,364 readings" in sensors.run("plot", "2024-02-29", "3")
    columns = {}
    for at, value in db(select, day):
        if value is not None:
            columns.setdefault((at - midnight).seconds // 90, []).append(value)
    assert read_chart(sensors.folder / "sensor-3-2024-02-29.svg") == {
        x: pytest.approx((min(values), sum(values) / len(values), max(values)), abs=0.01)
        for x, values in columns.items()
    }
    assert "no readings on 2024-03-01" in sensors.run("plot", "2024-03-01", "3", status=1)


def test_a_plot_before_any_feed_says_what_to_do(sensors):
    assert "run feed or backfill first" in sensors.run("plot", "today", "0", status=1)
    assert not list(sensors.folder.iterdir())


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["feed"], 1, "cannot use the server at 127.0.0.1:"),
        (["plot", "2023-02-29", "0"], 2, "'2023-02-29' is no day"),
        (["backfill", "9999-01-01"], 2, "is not over yet"),
        (["feed", "--rate", "nan"], 2, "write 0.001 to 1000"),
    ],
)
def test_a_mistake_is_named(tmp_path, words, status, complaint):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert complaint in Sensors(tmp_path, closed.getsockname()[1]).run(*words, status=status)


def test_the_readme_shows_the_table_that_is_made():
    shown = re.search(r"```sql(.*?)```", (FOLDER / "README.md").read_text(), re.DOTALL)[1]
    assert " ".join(shown.split()) in " ".join((FOLDER / "readings.py").read_text().split())
