"""What QUERY, PREPARE, EXECUTE and BATCH can carry, their results, and events."""

from support import native, v19
from support.native import INT, INVALID, PROTOCOL_ERROR, TEXT, UNPREPARED, batch, query
from support.server import FAMILIES, storage_conf

INSERT = "INSERT INTO t (k, c, v) VALUES (?, ?, ?)"
SELECT = "SELECT c, v FROM t WHERE k = ?"

# Values


def test_named_values(wire, key):
    text = "UPDATE t SET v = :text WHERE k = :key AND c = :key"
    for statement, word in (text, "a"), (wire.prepare(text), "b"):
        wire(statement, named={"key": key, "text": word})
        assert wire(SELECT, named={"k": key}) == [(key, word)]
        assert wire.ask(query(statement, named={"key": key, "other": word})).code == INVALID


def test_values_are_counted_and_checked(wire, key):
    for values in [key, 1], [key, 1, "a", "b"], [key, b"\1", "a"], [key, 1, b"\xff"], [None, 1, ""]:
        assert wire.ask(query(INSERT, *values)).code == INVALID
        assert wire.ask(batch([INSERT, key, 2, "a"], [INSERT, *values])).code == INVALID
    assert wire(SELECT, key) == []


def test_null_empty_and_unset(wire, key):
    for number, second in enumerate([None, "", native.UNSET]):
        wire(INSERT, key, number, "first")
        wire(INSERT, key, number, second)
    assert wire(SELECT, key) == [(0, None), (1, ""), (2, "first" if wire.version == 4 else None)]
    assert wire.ask(query(SELECT, native.UNSET)).code == INVALID


def test_no_length_is_below_that_of_unset(shared, key):
    wire = native.connect(shared, "app")
    opcode, body = query(INSERT, key, 1, None)
    assert wire.ask((opcode, body[:-4] + native.integer(-3))).code == PROTOCOL_ERROR


def test_default_timestamp(wire, key):
    wire(INSERT, key, 1, "a", timestamp=5)
    wire(INSERT + " USING TIMESTAMP 6", key, 2, "a", timestamp=5)
    wire.insist(batch([INSERT, key, 3, "a"], timestamp=7))
    assert wire("SELECT writetime(v) FROM t WHERE k = ?", key) == [(5,), (6,), (7,)]


def test_levels(wire, key):
    levels = range(11)
    assert [it for it in levels if wire.ask(query(SELECT, key, level=it)).code] == [0]
    assert [it for it in levels if wire.ask(query(INSERT, key, 1, "", level=it)).code] == [8, 9]
    conditional = INSERT + " IF NOT EXISTS"
    taken = [
        it for it in levels[1:] if not wire.ask(query(conditional, key, 1, "", serial=it)).code
    ]
    assert taken == [8, 9]


def test_batches(wire, key):
    insert = wire.prepare(INSERT)
    for kind in 0, 1:
        wire.insist(batch([insert, key, kind, "a"], [INSERT, key, kind + 2, "b"], kind=kind))
    assert wire.insist(batch()).kind == native.VOID
    for refused in (
        batch([insert, key, 9, "a"], kind=2),
        batch([insert, key, 9, "a"], [SELECT, key]),
        batch([insert, key, 9, "a"], ["TRUNCATE t"]),
    ):
        assert wire.ask(refused).code == INVALID
    lost = wire.ask(batch([insert, key, 9, "a"], [INSERT + " IF NOT EXISTS", key, 0, "c"]))
    assert (lost.columns[0][2], lost.rows[0][0]) == ("[applied]", False)
    assert wire(SELECT, key) == [(0, "a"), (1, "a"), (2, "b"), (3, "b")]


# Results


def test_a_batch_keeps_its_statements_and_keys_apart(shared, key):
    wire = native.connect(shared, "app")
    wire(f"CREATE TABLE b{key} (p text, q text, c int, v int, PRIMARY KEY ((p, q), c))")
    text = f"INSERT INTO b{key} (p, q, c, v) VALUES (?, ?, ?, %d)"
    statements = [wire.prepare(text % v) for v in range(11)]
    keys = [("a", "b"), ("a", "b"), ("a", "c"), ("a", ""), ("a", ""), ("c", "")]
    rows = [(*keys[c % 6], c, v) for c, v in enumerate([0, 0, 1, 0, *range(11), *range(11), 9])]
    wire.insist(batch(*[[statements[v], *row] for *row, v in rows]))
    assert sorted(wire(f"SELECT * FROM b{key}")) == sorted(rows)
    for missing in None, native.UNSET:
        members = [statements[0], "a", "", 0], [statements[0], "a", missing, 0]
        assert wire.ask(batch(*members)).code == INVALID


def test_the_length_of_each_name_is_checked(shared, key):
    wire = native.connect(shared, "app")
    wire(f"CREATE TABLE n{key} (k int, c text, v int, longer int, PRIMARY KEY (k, c))")
    insert = wire.prepare(f"INSERT INTO n{key} (k, c, v, longer) VALUES (0, ?, 1, ?)")
    longest = "c" * (65535 - 7)
    wire(insert, longest, native.UNSET)
    assert "65540 bytes" in wire.ask(query(insert, longest, 2)).message
    assert wire(f"SELECT * FROM n{key}") == [(0, longest, None, 1)]


def test_outputs_are_the_same_whoever_projects_them(shared, key, rng):
    """The reader does so, unless a query has an output twice."""
    wire = native.connect(shared, "app")
    columns = "p int, q text, c int, d text, u text, v text, w text, l list<int>"
    wire(f"CREATE TABLE o{key} ({columns}, PRIMARY KEY ((p, q), c, d))")
    text = f"INSERT INTO o{key} (p, q, c, d, u, v, w, l) VALUES (?, 'q', ?, ?, ?, ?, ?, [1, 2])"
    insert = wire.prepare(text + " USING TTL ?")
    for c in range(30):
        values = [
            rng.choice([None, "", "8 bytes!", "x" * rng.randrange(600 * c + 1)]) for _ in "uvw"
        ]
        wire(insert, c % 3, c, "d" * (c % 4), *values, rng.choice([0, 10**6]))

    def pages(outputs, rest, size):
        text = f"SELECT {', '.join(outputs)} FROM o{key} {rest}"
        found = [wire.insist(query(text, page=size))]
        while found[-1].state:
            found.append(wire.insist(query(text, page=size, state=found[-1].state)))
        # A TTL may tick between two queries.
        return [
            [
                bool(it) if name.startswith("ttl") else it
                for name, it in zip(outputs, row, strict=True)
            ]
            for page in found
            for row in page.cells
        ]

    choices = [*"pqcduvw", *(f"{what}({it})" for what in ("writetime", "ttl") for it in "uvw")]
    one = "WHERE p = 1 AND q = 'q'"
    for rest in ["", one, one + " ORDER BY c DESC LIMIT 7", "WHERE p IN (0, 2) AND q = 'q'"] * 10:
        outputs, size = rng.sample(choices, rng.randint(1, len(choices))), rng.choice([4, 100])
        expected = [row[1:] for row in pages([outputs[0], *outputs], rest, size)]
        assert len(expected) >= 7
        assert pages(outputs, rest, size) == expected


def test_prepared_metadata(wire, key):
    wire(f"CREATE TABLE p{key} (a int, b text, c int, PRIMARY KEY ((a, b)))")
    prepared = wire.prepare(f"SELECT c AS n FROM p{key} WHERE b = :second AND a = ? LIMIT ?")
    assert {tuple(it[:2]) for it in prepared.markers} == {("app", f"p{key}")}
    assert [it[2:] for it in prepared.markers] == [["second", TEXT], ["a", INT], ["[limit]", INT]]
    assert prepared.columns == [["app", f"p{key}", "n", INT]]
    both = wire.prepare(
        f"BEGIN BATCH DELETE FROM p{key} WHERE a = 1 AND b = ? {INSERT} APPLY BATCH"
    )
    assert [it[1] for it in both.markers] == [f"p{key}", "t", "t", "t"]
    assert both.columns is None
    if wire.version == 4:
        assert prepared.key_markers == [1, 0]
        assert wire.prepare(f"SELECT c FROM p{key} WHERE a = 1 AND b = ?").key_markers == []


def test_types_that_v3_lacks_are_custom_there(wire, key):
    wire(f"CREATE TYPE u{key} (day date)")
    wire(
        f"CREATE TABLE n{key} (k tinyint PRIMARY KEY, m map<time, frozen<u{key}>>,"
        " t tuple<smallint>)"
    )
    names = "SimpleDateType", "TimeType", "ShortType", "ByteType"
    custom = [[native.CUSTOM, v19.MARSHAL + name] for name in names]
    date, time, small, tiny = range(0x11, 0x15) if wire.version == 4 else custom
    assert [it[3] for it in wire.ask(query(f"SELECT * FROM n{key}")).columns] == [
        tiny,
        [native.MAP, time, [native.USER_TYPE, "app", f"u{key}", ["day", date]]],
        [native.TUPLE, small],
    ]


def test_skipped_metadata(wire, key):
    wire.insist(batch([INSERT, key, 1, "a"], [INSERT, key, 2, "b"]))
    select = wire.prepare(SELECT)
    first = wire.ask(query(select, key, skip=True, page=1))
    second = wire.ask(query(select, key, skip=True, page=1, state=first.state))
    assert (first.columns, second.columns) == (None, None)
    assert first.cells + second.cells == [[native.integer(1), b"a"], [native.integer(2), b"b"]]
    assert wire.ask(query(select, key)).columns == select.columns


def test_results_of_definitions(wire, key):
    name = f"d{key}"
    assert wire.ask(query('USE "Library"')).keyspace == "Library"
    create = query(f"CREATE KEYSPACE {name} WITH {native.ONE_COPY}")
    assert wire.ask(create).change == f"CREATED KEYSPACE {name}"
    assert wire.ask(create).existing == (name, "")
    create = query(f"CREATE TABLE {name}.t (k int PRIMARY KEY)")
    assert wire.ask(create).change == f"CREATED TABLE {name} t"
    assert wire.ask(create).existing == (name, "t")
    assert wire.ask(query(f"DROP TABLE IF EXISTS {name}.absent")).kind == native.VOID


# Prepared statements


def test_id_serves_every_connection_and_keeps_its_keyspace(shared, wire, key):
    insert = wire.prepare(INSERT)
    other = native.connect(shared, "Library", version=7 - wire.version)
    other(insert, key, 1, "a")
    assert wire(SELECT, key) == [(1, "a")]
    other.create_keyspace(f"o{key}")("CREATE TABLE t (k int, c int, v text, PRIMARY KEY (k, c))")
    assert other.prepare(INSERT).id != insert.id
    assert other.prepare("SELECT * FROM app.t").id == wire.prepare("SELECT * FROM app.t").id


def test_unprepared(wire, key):
    select = wire.prepare(SELECT)
    known = select.id
    for unknown in b"", b"\1", bytes(16), known + b"\0", known[::-1], known[:8], bytes(65535):
        select.id = unknown
        for request in query(select, key), batch([INSERT, key, 1, "a"], [select, key]):
            response = wire.ask(request)
            assert (response.code, response.id) == (UNPREPARED, unknown)
    assert wire(SELECT, key) == []


def test_restart_forgets_statements_and_not_their_ids(server):
    text = "SELECT key FROM system.local"
    select = native.connect(server).prepare(text)
    wire = native.connect(server.restart())
    assert wire.ask(query(select)).code == UNPREPARED
    assert wire.prepare(text).id == select.id
    assert wire(select) == [("local",)]


def test_changed_columns_are_described_or_have_another_id(shared, wire, key):
    wire(f"CREATE TABLE s{key} (k int PRIMARY KEY, v int)")
    java = native.connect(shared, "app", DRIVER_NAME="DataStax Java Driver")
    text = f"SELECT * FROM s{key}"
    old, kept = wire.prepare(text), java.prepare(text)
    wire(f"ALTER TABLE s{key} ADD a int")
    new = wire.prepare(text)
    assert wire.ask(query(old, skip=True)).code == UNPREPARED
    assert wire.insist(query(new, skip=True)).columns is None
    assert wire.ask(query(old)).columns == new.columns
    assert java.ask(query(kept, skip=True)).columns == new.columns
    assert java.prepare(text).id == kept.id


def test_an_unknown_driver_cannot_send_old_bytes_with_a_new_id(server):
    wire = native.connect(server)
    wire(f"CREATE KEYSPACE app WITH {native.ONE_COPY}")
    wire("CREATE TABLE app.t (k int PRIMARY KEY, v int)")
    text = "UPDATE app.t SET v = ? WHERE k = 0"
    old = wire.prepare(text)
    wire("ALTER TABLE app.t DROP v")
    wire("ALTER TABLE app.t ADD v text")
    assert wire.ask(query(old, 5)).code == INVALID
    wire = native.connect(server.restart())
    assert [wire.ask(query(old, 5)).code for _ in range(2)] == [UNPREPARED] * 2
    assert [wire.ask(native.prepare(text)).code for _ in range(2)] == [INVALID] * 2
    assert wire.ask(query(old, 5)).code == INVALID
    wire(wire.prepare(text), "five")
    assert wire("SELECT v FROM app.t") == [("five",)]


def test_a_driver_that_ignores_the_new_id_does_not_loop(shared, key):
    wire = native.connect(shared, "app", DRIVER_NAME="GoCQL Driver")
    wire(f"CREATE TABLE m{key} (k int PRIMARY KEY, v int)")
    text = f"UPDATE m{key} SET v = ? WHERE k = 0"
    old = wire.prepare(text)
    wire(f"ALTER TABLE m{key} DROP v")
    wire(f"ALTER TABLE m{key} ADD v float")
    for request in query(old, 5), batch([INSERT, key, 1, "a"], [old, 5]):
        for _ in range(2):
            assert [wire.ask(request).code for _ in range(5)] == [UNPREPARED] * 5
            assert wire.prepare(text).id != old.id
        assert wire.ask(request).code == INVALID
    assert wire(f"SELECT * FROM m{key}") == wire(SELECT, key) == []


def test_statements_in_use_outlast_a_flood(shared, key):
    wire = native.connect(shared, "app")
    unused, used = wire.prepare(SELECT + " LIMIT 1"), wire.prepare(SELECT)
    for number in range(20):
        wire.prepare(f"{SELECT} -- {number} {'x' * 1_000_000}")
        assert wire(used, key) == []
    assert wire.ask(query(unused, key)).code == UNPREPARED


# Paging


def test_pages_go_on_from_any_connection(shared, wire, key):
    wire.insist(batch(*([INSERT, key, number, "a"] for number in range(7))))
    pages = [wire.ask(query(SELECT + " LIMIT 5", key, page=2))]
    while pages[-1].state:
        other = native.connect(shared, "app", version=wire.version)
        pages.append(other.ask(query(SELECT + " LIMIT 5", key, page=2, state=pages[-1].state)))
    assert [[row[0] for row in it.rows] for it in pages] == [[0, 1], [2, 3], [4]]
    for size in 0, -1, 2**31 - 1:
        assert len(wire(SELECT, key, page=size)) == 7


def test_forged_paging_state_never_widens_a_query(wire, key, rng):
    keys = key, -2 - key
    wire.insist(batch(*([INSERT, k, c, f"{k}"] for k in keys for c in range(9))))
    states = [
        wire.ask(query(text, *values, page=size)).state
        for text, *values in ([SELECT, keys[0]], [SELECT, keys[1]], ["SELECT * FROM t"])
        for size in (1, 4, 8)
    ]
    states.append(wire.ask(query("SELECT * FROM system_schema.columns", page=2)).state)
    for state in rng.choices(states, k=100):
        at = rng.randrange(len(state))
        states += [state[:at], state[:at] + rng.randbytes(1) + state[at + 1 :]]
    for order in "ASC", "DESC":
        text = f"{SELECT} AND c > 2 AND c < 7 ORDER BY c {order} LIMIT 3"
        wire.send(*(query(text, key, page=9, state=it) for it in states))
        responses = wire.receive_all(len(states))
        assert {it.code for it in responses} == {None, INVALID, PROTOCOL_ERROR}
        for rows in (it.rows for it in responses if not it.code):
            assert set(rows) <= {(c, f"{key}") for c in range(3, 7)}
            assert len(rows) <= 3


# Events


def listen(server, version):
    wire = native.connect(server, version=version)
    events = native.register("TOPOLOGY_CHANGE", "STATUS_CHANGE", "SCHEMA_CHANGE")
    assert wire.ask(events).opcode == native.READY
    return wire


def news(listener):
    """Events that are due come before the response to any request."""
    listener.send((native.OPTIONS, b""))
    heard = []
    while (response := listener.receive()).opcode == native.EVENT:
        assert response.version == listener.version
        heard.append(response.change)
    return heard


def test_events(shared, wire, key):
    listener, deaf, name = listen(shared, wire.version), native.connect(shared), f"e{key}"
    deaf.insist(native.register("STATUS_CHANGE"))
    for text, event in {
        f"CREATE KEYSPACE {name} WITH {native.ONE_COPY}": "CREATED KEYSPACE {}",
        f"ALTER KEYSPACE {name} WITH durable_writes = false": "UPDATED KEYSPACE {}",
        f"CREATE TYPE {name}.u (a int)": "CREATED TYPE {} u",
        f"ALTER TYPE {name}.u ADD b int": "UPDATED TYPE {} u",
        f"DROP TYPE {name}.u": "DROPPED TYPE {} u",
        f"CREATE TABLE {name}.t (k int PRIMARY KEY)": "CREATED TABLE {} t",
        f"ALTER TABLE {name}.t ADD v int": "UPDATED TABLE {} t",
        f"ALTER TABLE {name}.t WITH comment = 'a'": "UPDATED TABLE {} t",
        f"CREATE INDEX i ON {name}.t (v)": "UPDATED TABLE {} t",
        f"DROP INDEX {name}.i": "UPDATED TABLE {} t",
        f"DROP TABLE {name}.t": "DROPPED TABLE {} t",
        f"DROP KEYSPACE {name}": "DROPPED KEYSPACE {}",
    }.items():
        assert wire.ask(query(text)).change == event.format(name)
        assert news(listener) == [event.format(name)]
    wire("TRUNCATE t")
    assert news(listener) == news(deaf) == []


def test_events_of_thrift_and_of_a_reload(server):
    listeners = [listen(server, version) for version in (3, 4, 4)]
    listeners.pop().close()
    client = server.connect19()
    for change, event in (
        (lambda: client.system_add_column_family(v19.family_def("A")), "CREATED TABLE Library A"),
        (lambda: client.system_drop_column_family("A"), "DROPPED TABLE Library A"),
        (lambda: server.reload(storage_conf(FAMILIES | {"B": ""})), "CREATED TABLE Library B"),
        (lambda: server.reload(storage_conf()), "DROPPED TABLE Library B"),
    ):
        change()
        assert [news(it) for it in listeners] == [[event], [event]]
    assert server.reload(storage_conf())[0]
    assert news(listeners[0]) == []
