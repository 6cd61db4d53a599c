"""What the scripts in bench/ print. Cassandra itself is not run here."""

import importlib
import json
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


def line(rate, cpu, longest=2000, memory=50, amplification=None, floor=8, steady=True):
    return {
        "calls_per_second": rate,
        "server_cpu_us": cpu,
        "server_cpu_floors": cpu and cpu / floor,
        "floor_cpu_us": floor,
        "p99_us": 500,
        "max_us": longest,
        "server_memory_mb": memory,
        "write_amplification": amplification,
        "peak_disk_mb": 2 * memory,
        "steady": steady,
    }


RUNS = {
    "A & B": {
        "floor": line(100_000, 6, longest=900_000, steady=None),
        "fill-rows": line(1, 1, longest=150_000, memory=700, steady=None),
        "write": line(54_321, 16),
        "feed": line(1000, None),
    },
    "<C>": {
        "floor": line(100_000, 10, steady=None),
        "fill-rows": line(1, 1, steady=None),
        "write": line(27_160.5, 80, longest=87_650, memory=4321, floor=10, steady=False),
        "feed": line(999.6, None),
    },
}


def comparison(runs):
    servers = {name: {"title": name, "results": it, "note": None} for name, it in runs.items()}
    return {"usual": {"title": "Title", "method": [], "servers": servers}}


def table(markdown, heading):
    """Its rows, without the two of its head."""
    return markdown.split(f"### {heading}\n\n")[1].split("\n\n")[0].splitlines()[2:]


def test_each_server_has_a_column_and_no_stall_is_missed(report):
    text = report.markdown(comparison(RUNS))
    assert "| Workload | A & B | <C> |" in text
    assert table(text, "Server CPU for a call, in F") == ["| `write` | 2.00 | 8.00 |"]
    assert table(text, "Calls a second") == [
        "| `write` | 54,300 | 27,200 |",
        "| `feed` | 1,000 | 1,000 |",
    ]
    assert table(text, "p99, in ms")[0] == "| `write` | 0.500 | 0.500 |"
    assert table(text, "Longest call, in ms")[0] == "| `write` | 2.00 | 87.7 |"
    assert table(text, "Resident memory, in MB")[0] == "| `write` | 50.0 | 4,320 |"
    assert ": 150 ms (A & B), 87.7 ms (<C>).\n" in text
    assert ": 700 MB (A & B), 4,320 MB (<C>).\n" in text
    assert [row for row in text.splitlines() if "steady" in row] == [
        "- <C> was **not steady** when the warm-up ended: `write`."
    ]


def test_a_workload_that_one_server_lacks_is_kept_for_the_others(report):
    text = report.markdown(comparison(RUNS | {"D": {"read": line(5, 8)}}))
    assert table(text, "Server CPU for a call, in F") == [
        "| `write` | 2.00 | 8.00 | - |",
        "| `read` | - | - | 1.00 |",
    ]


def test_workloads_that_write_get_tables_of_the_disk(report):
    runs = {
        title: run | {"series": line(1, 1, memory=memory, amplification=memory / 8)}
        for (title, run), memory in zip(RUNS.items(), [10, 40], strict=True)
    }
    assert "payload" not in report.markdown(comparison(RUNS))
    text = report.markdown(comparison(runs))
    assert table(text, "Bytes written for each byte of payload") == ["| `series` | 1.25 | 5.00 |"]
    assert table(text, "Most disk held, in MB") == ["| `series` | 20.0 | 80.0 |"]


def test_cql_is_set_beside_its_twin_with_the_batches(report):
    runs = {
        "19.x": RUNS["A & B"] | {"drain-queue": line(1, 80)},
        "cql": RUNS["<C>"] | {"drain-queue": line(1, 120)},
    }
    assert table(report.markdown(comparison(runs)), "CQL beside Thrift, in F") == [
        "| `write` | 2.00 | 8.00 | 4.00 |",
        "| `drain-queue` | 10.0 | 15.0 | 1.50 |",
    ]


def test_bars_are_in_proportion_and_names_stay_text(report):
    chart = ElementTree.fromstring(report.svg(comparison(RUNS)))
    assert {"A & B", "<C>", "write"} < {text.text for text in chart.iter(f"{SVG}text")}
    widths = [float(bar.get("width")) for bar in list(chart.iter(f"{SVG}rect"))[-4:]]
    assert [width / max(widths) for width in widths] == [1, 0.25, 0.5, 1]


@pytest.mark.usefixtures("report")
def test_a_line_has_the_median_of_its_runs_but_their_longest_call():
    runs = [line(30, 8), line(10, 800, longest=99_000), line(20, 16, floor=4)]
    summary = importlib.import_module("measure").summarize(runs)
    assert summary == line(20, 16, longest=99_000) | {"server_cpu_floors": 4, "runs": runs}


def compare(folder, *flags, start=(SCRIPTS / "compare.py",)):
    tiny = ["--scale", "0.0002", "--seconds", "0.01", "--warm-up", "0.01", "--max-warm-up", "0.01"]
    command = [sys.executable, "-B", *start, "--colonnade", PROGRAM, "--output", folder, *tiny]
    return subprocess.run([*command, "--runs", "1", *flags], capture_output=True, text=True)


def test_real_runs_in_parts_make_one_report(tmp_path):
    for part in [["cql,19.x", "queue"], ["19.x", "feed"]]:
        done = compare(tmp_path, "--servers", *part)
        assert done.returncode == 0, done.stderr
    text = (tmp_path / "performance.md").read_text(encoding="utf-8")
    assert "| Workload | Colonnade, 19.x | Colonnade, CQL |" in text
    rows = [(row.split("`")[1], row.endswith(" - |")) for row in table(text, "p99, in ms")]
    assert rows == [("queue", False), ("feed", True), ("feed-days", True)]
    assert ">queue<" in (tmp_path / "performance.svg").read_text()

    before = (tmp_path / "performance.json").read_text()
    done = compare(tmp_path, "--servers", "cql", "--runs", "2")
    assert (done.returncode, (tmp_path / "performance.json").read_text()) == (1, before)
    assert "was measured otherwise:\nScale 0.0002. A figure is one run" in done.stderr


def test_data_beyond_memory_is_honest_about_the_page_cache_and_valkey(tmp_path):
    without_cgroups = (
        f"import pathlib, sys; sys.path.insert(0, {str(SCRIPTS)!r}); import compare, memory;"
        f" memory.own_cgroup = lambda: pathlib.Path({str(tmp_path)!r}); compare.main()"
    )
    done = compare(tmp_path, "--servers", "19.x", "--memory", "500", start=["-c", without_cgroups])
    assert "**The page cache was not limited**" in done.stdout, done.stderr
    assert "**Valkey**: it keeps all data in memory, so it cannot hold this much." in done.stdout
    servers = json.loads((tmp_path / "performance.json").read_text())["beyond_memory"]["servers"]
    assert servers["valkey"]["results"] == {}
    loaded = servers["19.x"]["results"]["fill-rows"]["payload_bytes"]
    assert loaded == pytest.approx(10 * 0.0002 * (500 << 20), rel=0.01)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--servers", "valkey", "--valkey", "true"], "true is not Valkey"),
        (["--servers", "valkey", "--memory", "500"], "cannot measure 'valkey'"),
        (["--servers", "19.x", "--memory", "500", "--cgroup", SCRIPTS], "bench is no cgroup"),
    ],
)
def test_what_cannot_be_measured_is_named(tmp_path, flags, named):
    done = compare(tmp_path, *flags)
    assert (bool(done.returncode), done.stdout) == (True, "")
    assert named in done.stderr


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
