"""The page on modelling runs from top to bottom, and gives the answers that it shows."""

import re
import shlex
import subprocess

from support import PATIENCE, SOURCE
from support.server import PROGRAM

PAGE = (SOURCE / "docs/cql-modelling.md").read_text()
# A block of statements, and perhaps after it a block with the answer to the last of them.
EXAMPLE = re.compile(r"^```(sql|sh)\n([^`]*)```\n(?:\n```\n([^`]*)```\n)?", re.MULTILINE)


def without_timestamps(text):
    return re.sub(r"@\d+", "@", text)


def run_shell(server, script):
    command = f"{shlex.quote(str(PROGRAM))} shell --port {server.port19}"
    script = script.replace("build/colonnade shell", command)
    return subprocess.check_output(script, shell=True, text=True, timeout=PATIENCE)


def check_cql(db, script, shown):
    *statements, last = script.split(";\n")[:-1]
    for statement in statements:
        db(statement)
    if not shown:
        assert db(last) == []
    elif shown.startswith("Refused: "):
        said = re.search(r'message="(.*)"', db.refusal(last))[1]
        assert shown.split()[1:] == said.split()
    else:
        heading, _, *rows = (
            [cell.strip() for cell in line.split("|")] for line in shown.splitlines()
        )
        result = db.session.execute(last)
        assert heading == result.column_names
        assert rows == [[str(value) for value in row] for row in result]


def test_page(new_server):
    server = new_server((SOURCE / "storage-conf.xml").read_text()).start()
    db = server.connect_cql()
    assert "```" not in EXAMPLE.sub("", PAGE), "a block would go unchecked"
    examples = EXAMPLE.findall(PAGE)
    assert examples
    for language, script, shown in examples:
        if language == "sql":
            check_cql(db, script, shown)
        else:
            output = run_shell(server, script)
            assert not shown or without_timestamps(output) == without_timestamps(shown)
