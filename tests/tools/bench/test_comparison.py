"""What the scripts in bench/ print. Cassandra itself is not run here."""

import importlib
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support import SOURCE
from support.server import PROGRAM

SCRIPTS = SOURCE / "bench"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def report(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    return importlib.import_module("report")


def line(rate, cpu, longest=2000, memory=50, amplification=None):
    return {
        "calls_per_second": rate,
        "server_cpu_us": cpu,
        "p99_us": 500,
        "max_us": longest,
        "server_memory_mb": memory,
        "write_amplification": amplification,
        "peak_disk_mb": 2 * memory,
    }


RUNS = {
    "A & B": {
        "floor": line(100_000, 6, longest=900_000),
        "fill-rows": line(1, 1, longest=150_000, memory=700),
        "write": line(54_321, 16),
        "feed": line(1000, None),
    },
    "<C>": {
        "floor": line(100_000, 10),
        "fill-rows": line(1, 1),
        "write": line(27_160.5, 64, longest=87_650, memory=4321),
        "feed": line(999.6, None),
    },
}


def test_the_tables_share_one_floor_and_miss_no_stall(report):
    lines = report.markdown(RUNS, []).splitlines()
    assert [text for text in lines if text.startswith("| `")] == [
        "| `write` | 54,300 / 27,200 | 2.00 / 8.00 |",
        "| `feed` | 1,000 / 1,000 | - |",
        "| `write` | 0.500 / 0.500 | 2.00 / 87.7 | 50.0 / 4,320 |",
        "| `feed` | 0.500 / 0.500 | 2.00 / 2.00 | 50.0 / 50.0 |",
    ]
    assert lines[-2].endswith(": 150 / 87.7 ms.")
    assert lines[-1].endswith(": 700 / 4,320 MB.")


def test_workloads_that_write_get_a_table_of_the_disk(report):
    runs = {
        title: run | {"series": line(1, 1, memory=memory, amplification=memory / 8)}
        for (title, run), memory in zip(RUNS.items(), [10, 40], strict=True)
    }
    assert "payload" not in report.markdown(RUNS, [])
    assert "|\n| `series` | 1.25 / 5.00 | 20.0 / 80.0 |\n\n" in report.markdown(runs, [])


def test_bars_are_in_proportion_and_names_stay_text(report):
    chart = ElementTree.fromstring(report.svg(RUNS))
    assert [text.text for text in chart.iter(f"{SVG}text")][:3] == ["A & B", "<C>", "write"]
    widths = [float(bar.get("width")) for bar in list(chart.iter(f"{SVG}rect"))[-4:]]
    assert [width / max(widths) for width in widths] == [1, 0.5, 0.25, 1]


def test_real_runs_can_be_reported(report, bench):
    runs = {api: bench.results("--api", api, "queue", "feed") for api in ["classic", "19"]}
    rows = [text for text in report.markdown(runs, []).splitlines() if text.startswith("| `")]
    assert [row.split("`")[1] for row in rows] == ["queue", "feed", "feed-days"] * 2
    assert all(row.count(" / ") == 3 for row in rows[3:])
    assert ">queue<" in report.svg(runs)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--colonnade", SCRIPTS], "build it, or give --colonnade"),
        (["--colonnade", PROGRAM, "--java", "/missing/java"], "there is no program /missing/java"),
        (["--colonnade", PROGRAM, "--java", "true"], "needs Java 8"),
    ],
)
def test_a_missing_program_is_named_before_anything_runs(flags, named):
    command = [sys.executable, "-B", SCRIPTS / "compare.py", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert named in done.stderr


def test_moving_is_timed_for_each_shape():
    command = [
        sys.executable,
        "-B",
        SCRIPTS / "move.py",
        "--colonnade",
        PROGRAM,
        "--columns",
        "999",
    ]
    table = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert [row.count(" MB |") for row in table.splitlines()[2:6]] == [4] * 4
