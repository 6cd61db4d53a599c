"""Sets the servers of the saved comparisons side by side, as Markdown and as a chart."""

import re
import statistics

from chart import Group, Row, draw, figure
from measure import Results
from saved import BEYOND_MEMORY, USUAL, Comparison

Runs = dict[str, Results]  # by the server's title
Column = dict[str, float]  # by workload

RATE, CPU = "calls_per_second", "server_cpu_floors"

# Each table's heading, its figure, and what that is divided by.
TABLES = [
    ("Server CPU for a call, in F", CPU, 1),
    ("Server CPU for a call, in µs", "server_cpu_us", 1),
    ("Calls a second", RATE, 1),
    ("p99, in ms", "p99_us", 1000),
    ("Longest call, in ms", "max_us", 1000),
    ("Resident memory, in MB", "server_memory_mb", 1),
    ("Bytes written for each byte of payload", "write_amplification", 1),
]

# The fills that write or delete 100 columns in a call, which on CQL is a batch of 100 rows.
BATCHES = ["fill-timelines", "fill-fat", "fill-queue", "drain-queue", "fill-day"]


def column(results: Results, key: str, unit: float = 1) -> Column:
    """Has each workload for which the figure is known, and no fill."""
    return {
        name: line[key] / unit
        for name, line in results.items()
        if not re.match("floor|fill-|drain-", name) and line[key]
    }


def table(columns: dict[str, Column]) -> str:
    lines = [f"| Workload | {' | '.join(columns)} |", "|---|" + "--:|" * len(columns)]
    for name in dict.fromkeys(name for figures in columns.values() for name in figures):
        cells = (figure(it[name]) if name in it else "-" for it in columns.values())
        lines.append(f"| `{name}` | {' | '.join(cells)} |")
    return "\n".join(lines)


def titled(heading: str, columns: dict[str, Column]) -> list[str]:
    return [f"### {heading}", table(columns)] if any(columns.values()) else []


def disk_table(runs: Runs) -> list[str]:
    """Has the workloads whose writes are known."""
    columns = {
        title: {
            name: megabytes
            for name, megabytes in column(results, "peak_disk_mb").items()
            if results[name]["write_amplification"]
        }
        for title, results in runs.items()
    }
    return titled("Most disk held, in MB", columns)


def cql_table(servers: dict[str, Comparison]) -> list[str]:
    if not {"19.x", "cql"} <= set(servers):
        return []
    thrift, cql = (
        column(results, CPU) | {it: results[it][CPU] for it in BATCHES if it in results}
        for results in (servers["19.x"]["results"], servers["cql"]["results"])
    )
    ratios = {name: cql[name] / thrift[name] for name in thrift if name in cql}
    parts = titled("CQL beside Thrift, in F", {"19.x": thrift, "CQL": cql, "Ratio": ratios})
    if not thrift.keys().isdisjoint(BATCHES):
        parts.append("A call of a `fill-` or `drain-` is a batch of 100 rows. Those run only once.")
    return parts


def about_floor(runs: Runs) -> str:
    cpu = [it for results in runs.values() for it in column(results, "floor_cpu_us").values()]
    floors = [results["floor"] for results in runs.values() if "floor" in results]
    rate, p99 = (statistics.median(line[key] for line in floors) for key in (RATE, "p99_us"))
    return (
        f"Each run has its own F, measured just before and after it: {figure(min(cpu))} to"
        f" {figure(max(cpu))} µs, with a median of {figure(statistics.median(cpu))}. The floor made"
        f" {figure(rate)} calls a second, with a p99 of {figure(p99 / 1000)} ms."
    )


def about_warm_up(runs: Runs) -> list[str]:
    notes = []
    for title, results in runs.items():
        if names := [f"`{name}`" for name, line in results.items() if line["steady"] is False]:
            notes.append(f"{title} was **not steady** when the warm-up ended: {', '.join(names)}.")
    return notes or ["Every workload was steady before it was measured."]


def worst(runs: Runs, key: str, unit: float, symbol: str) -> str:
    """Each server's highest figure, in any line but the floor's."""
    parts = []
    for title, results in runs.items():
        if known := [line[key] for name, line in results.items() if name != "floor" and line[key]]:
            parts.append(f"{figure(max(known) / unit)} {symbol} ({title})")
    return ", ".join(parts)


def notes(runs: Runs) -> list[str]:
    if not any(column(results, RATE) for results in runs.values()):
        return []
    return [
        about_floor(runs),
        *about_warm_up(runs),
        f"The longest call of all, with the loading: {worst(runs, 'max_us', 1000, 'ms')}.",
        f"The most resident memory, likewise: {worst(runs, 'server_memory_mb', 1, 'MB')}.",
    ]


def section(comparison: Comparison) -> list[str]:
    servers = comparison["servers"]
    runs = {server["title"]: server["results"] for server in servers.values()}
    gaps = [f"**{it['title']}**: {it['note']}." for it in servers.values() if it["note"]]
    remarks = [*gaps, *comparison["method"], *notes(runs)]
    parts = [f"## {comparison['title']}", "\n".join(f"- {line}" for line in remarks)]
    for heading, key, unit in TABLES:
        parts += titled(heading, {title: column(it, key, unit) for title, it in runs.items()})
    return [*parts, *disk_table(runs), *cql_table(servers)]


def in_order(comparisons: dict[str, Comparison]) -> list[Comparison]:
    return [comparisons[name] for name in (USUAL, BEYOND_MEMORY) if name in comparisons]


def markdown(comparisons: dict[str, Comparison]) -> str:
    return "\n\n".join(part for it in in_order(comparisons) for part in section(it)) + "\n"


def groups(comparison: Comparison) -> list[Group]:
    """Leaves out the feed, whose rate is fixed and whose CPU is shared with its reader."""
    rows: dict[str, list[Row]] = {}
    for server in comparison["servers"].values():
        results = server["results"]
        for name, cpu in column(results, CPU).items():
            rows.setdefault(name, []).append(Row(server["title"], [results[name][RATE], cpu]))
    return [Group(name, bars) for name, bars in rows.items()]


def svg(comparisons: dict[str, Comparison]) -> str:
    panels = ["Calls a second (more is better)", "Server CPU for a call, in F (less is better)"]
    return draw(panels, {it["title"]: groups(it) for it in in_order(comparisons)})
