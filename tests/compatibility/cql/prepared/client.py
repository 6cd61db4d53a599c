"""The Python driver, for ../test_prepared.py, which describes the commands."""

import sys

from cassandra.cluster import Cluster


def value_for(kind):
    return tuple(map(ord, kind.fieldnames)) if hasattr(kind, "fieldnames") else 5


def spell(value):
    if hasattr(value, "_asdict"):
        return "(" + " ".join(sorted(f"{k}={spell(v)}" for k, v in value._asdict().items())) + ")"
    return "null" if value is None else str(value)


def run(text, pauses):
    if text not in statements:
        statements[text] = session.prepare(text)
    statement = statements[text]
    bound = statement.bind([value_for(it.type) for it in statement.column_metadata])
    bound.fetch_size = 1
    rows = []
    for row in session.execute(bound):
        rows.append(spell(row))
        if pauses and len(rows) == 1:
            print("paused", flush=True)
            input()
    return "".join(rows)


session = Cluster(["127.0.0.1"], int(sys.argv[1]), protocol_version=4).connect()
statements = {}
for line in sys.stdin:
    command, _, text = line.strip().partition(" ")
    try:
        if command == "forget":
            statements.clear()
        print("ok", run(text, command == "pause") if text else "", flush=True)
    except Exception as error:
        print("error", repr(error), flush=True)
