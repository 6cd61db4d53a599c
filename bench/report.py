"""Sets several runs of `colonnade bench` side by side, as Markdown and as a chart."""

import re
import statistics
from typing import Any

from chart import Panel, draw, figure

Runs = dict[str, dict[str, Any]]  # by server, the "results" of its JSON


def across(runs: Runs, key: str, unit: float = 1) -> dict[str, list[float]]:
    """Maps each workload that has this figure to a list with each server's."""
    return {
        name: [run[name][key] / unit for run in runs.values()]
        for name in next(iter(runs.values()))
        if not re.match("floor|fill-|drain-", name) and all(run[name][key] for run in runs.values())
    }


def floors(runs: Runs, key: str) -> list[float]:
    return [run["floor"][key] for run in runs.values()]


def floor(runs: Runs, key: str) -> float:
    """One floor serves all the runs, so that its own drift does not show as a difference."""
    return statistics.median(floors(runs, key))


def cpu_in_floors(runs: Runs) -> dict[str, list[float]]:
    return across(runs, "server_cpu_us", floor(runs, "server_cpu_us"))


def cell(figures: list[float]) -> str:
    return " / ".join(map(figure, figures)) or "-"


def table(columns: dict[str, dict[str, list[float]]]) -> str:
    lines = [f"| Workload | {' | '.join(columns)} |", "|---|" + "--:|" * len(columns)]
    for name in next(iter(columns.values())):
        cells = (cell(column.get(name, [])) for column in columns.values())
        lines.append(f"| `{name}` | {' | '.join(cells)} |")
    return "\n".join(lines)


def worst(runs: Runs, key: str, unit: float = 1) -> str:
    """Each server's highest figure, in any line but the floor's."""
    return cell(
        [
            max(result[key] or 0 for name, result in run.items() if name != "floor") / unit
            for run in runs.values()
        ]
    )


def about_floor(runs: Runs) -> str:
    cpu = floors(runs, "server_cpu_us")
    return (
        f"F is {figure(floor(runs, 'server_cpu_us'))} µs, the median of the runs' floors"
        f" ({figure(min(cpu))} to {figure(max(cpu))}). The floor made"
        f" {figure(floor(runs, 'calls_per_second'))} calls a second, with a p99 of"
        f" {figure(floor(runs, 'p99_us') / 1000)} ms."
    )


def notes(runs: Runs) -> list[str]:
    return [
        about_floor(runs),
        f"The longest call of all, with the loading of the data: {worst(runs, 'max_us', 1000)} ms.",
        f"The most resident memory, likewise: {worst(runs, 'server_memory_mb')} MB.",
    ]


def disk_tables(runs: Runs) -> list[str]:
    """One table of the workloads whose writes are known, or none."""
    disk = {
        "Bytes written for each byte of payload": across(runs, "write_amplification"),
        "Most disk held, in MB": across(runs, "peak_disk_mb"),
    }
    return [table(disk)] if next(iter(disk.values())) else []


def markdown(runs: Runs, method: list[str]) -> str:
    cost = {
        "Calls a second": across(runs, "calls_per_second"),
        "Server CPU for a call, in F": cpu_in_floors(runs),
    }
    limits = {
        "p99, in ms": across(runs, "p99_us", 1000),
        "Longest call, in ms": across(runs, "max_us", 1000),
        "Resident memory, in MB": across(runs, "server_memory_mb"),
    }
    legend = f"Each cell gives {' / '.join(f'**{server}**' for server in runs)}."
    remarks = "".join(f"- {line}\n" for line in [*notes(runs), *method])
    return "\n\n".join([legend, table(cost), table(limits), *disk_tables(runs), remarks])


def svg(runs: Runs) -> str:
    """Leaves out the feed, whose rate is fixed and whose CPU is shared with its reader."""
    rate, cpu = across(runs, "calls_per_second"), cpu_in_floors(runs)
    panels = [
        Panel("Calls a second (more is better)", {name: rate[name] for name in cpu}),
        Panel("Server CPU for a call, in F (less is better)", cpu),
    ]
    return draw("; ".join(runs), list(runs), panels)
