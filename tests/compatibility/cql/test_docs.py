"""The CQL examples on the page about clients work as printed."""

import os
import re
import subprocess

import pytest

from support import PATIENCE, SOURCE
from support.server import storage_conf

PAGE = (SOURCE / "docs/clients.md").read_text()


@pytest.mark.parametrize("language", ["sh", "python", "js"])
def test_example(request, new_server, tmp_path, language):
    server = new_server(storage_conf(ClusterName="Orchard")).start()
    before, after = re.search(rf"```{language}\n([^`]*)9042([^`]*)```", PAGE).groups()
    if language == "js":
        folder = request.getfixturevalue("node_folder")
        program = folder / "node"
    else:
        folder = request.getfixturevalue("venv") / "bin"
        program = folder / "python" if language == "python" else "sh"
    output = subprocess.check_output(
        [program],
        input=f"{before}{server.cql_port}{after}",
        env=os.environ | {"HOME": str(tmp_path), "PATH": f"{folder}:{os.environ['PATH']}"},
        cwd=folder,
        text=True,
        timeout=PATIENCE,
    )
    assert "Orchard" in output.split()
