"""Keeps the figures in a JSON file, so that a comparison can be measured in parts.

The file has a member for each comparison. That holds its `title`, the sentences of its `method`,
and its `servers`, each with a `title`, its `results` and a `note` on what was not measured.
"""

import json
import sys
from pathlib import Path
from typing import Any

from measure import Results

USUAL, BEYOND_MEMORY = "usual", "beyond_memory"

Comparison = dict[str, Any]


class Saved:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.comparisons: dict[str, Comparison] = (
                json.loads(path.read_text()) if path.exists() else {}
            )
        except (OSError, ValueError) as error:
            sys.exit(f"could not read {path}: {error}")
        if not isinstance(self.comparisons, dict) or set(self.comparisons) - {USUAL, BEYOND_MEMORY}:
            sys.exit(f"{path} is in another format; delete it, or give another --output")

    def begin(self, name: str, title: str, method: list[str]) -> None:
        """Refuses to set figures side by side that were measured in different ways."""
        fresh = {"title": title, "method": method, "servers": {}}
        self.current = self.comparisons.setdefault(name, fresh)
        if differences := [line for line in self.current["method"] if line not in method]:
            advice = "Use the same settings, delete it, or give another --output."
            sys.exit("\n".join([f"{self.path} was measured otherwise:", *differences, advice]))

    def add(self, server: str, title: str, results: Results, note: str | None) -> None:
        """Keeps the server's other workloads, unless they are from another version of it."""
        earlier = self.current["servers"].get(server)
        if earlier and earlier["title"] == title:
            results = earlier["results"] | results
        self.current["servers"][server] = {"title": title, "results": results, "note": note}

    def write(self, order: list[str]) -> None:
        """Puts the servers in that order. An interruption leaves the file as it was."""
        servers = self.current["servers"]
        self.current["servers"] = {name: servers[name] for name in order if name in servers}
        draft = self.path.with_suffix(".new")
        draft.write_text(json.dumps(self.comparisons, indent=1) + "\n")
        draft.replace(self.path)
