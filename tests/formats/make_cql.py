"""What make.py puts in the samples of CQL's tables."""

from support import native

TIME, LATER = "6ba7b810-9dad-11d1-80b4-00c04fd430c8", "00000001-9dae-11d1-80b4-00c04fd430c8"

# Some are spellings that a sort key cannot restore.
VALUES = {
    "ascii": ["''", "'B'", "'a'"],
    "text": ["'z'", "'é'"],
    "blob": ["0x", "0x00", "0x00ff"],
    "boolean": ["false", "true"],
    "tinyint": ["-128", "1"],
    "smallint": ["-1", "300"],
    "int": ["blobAsInt(0x)", "-1", "1"],
    "bigint": ["-1", "4294967296"],
    "varint": ["-1", "blobAsVarint(0x0001)", "1" * 30],
    "decimal": ["-1e3", "1.50"],
    "float": ["-2.5", "Infinity"],
    "double": ["-0.0", "NaN"],
    "timestamp": ["-1", "'2013-11-20 14:05:09+0000'"],
    "date": ["'1969-12-31'", "'2013-11-20'"],
    "time": ["0", "'23:59:59.999999999'"],
    "uuid": [TIME, LATER, "00000000-0000-4000-8000-000000000000"],
    "timeuuid": [TIME, LATER],
    "inet": ["'::1'", "'127.0.0.1'"],
    "'CaseInsensitiveType'": ["'apple'", "'Banana'"],
    "frozen<list<decimal>>": ["[]", "[1.50]", "[1.50, -1]"],
    "frozen<set<text>>": ["{'b', 'a'}", "{'b'}"],
    "frozen<map<int, frozen<list<text>>>>": ["{-1: ['a']}", "{1: [], 2: ['']}"],
    "tuple<int, text>": ["(null, 'a')", "(1, null)", "(1, '')"],
    "frozen<corner>": ["{x: -1}", "{x: 1, tags: {'a'}}"],
}

SCHEMA = """
CREATE KEYSPACE far WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3} \
    AND durable_writes = false
CREATE TYPE place (x int, tags set<text>)
CREATE TYPE corner (x int, tags set<text>)
CREATE TABLE shapes (k text, j int, a int, b text, s text static, z set<int> static, v text, \
    l list<text>, e set<text>, m map<text, int>, n map<int, text>, f frozen<list<int>>, p place, \
    gone text, gones set<int>, PRIMARY KEY ((k, j), a, b)) WITH CLUSTERING ORDER BY (a DESC, b ASC)
CREATE INDEX ON shapes (j)
CREATE INDEX ON shapes (b)
CREATE INDEX ON shapes (s)
CREATE INDEX by_value ON shapes (v)
CREATE INDEX ON shapes (l)
CREATE INDEX ON shapes (e)
CREATE INDEX ON shapes (KEYS(m))
CREATE INDEX ON shapes (VALUES(n))
CREATE INDEX ON shapes (FULL(f))
CREATE TABLE deletes (k text, c int, v int, e set<int>, PRIMARY KEY (k, c))
CREATE TABLE hits (k text, c int, total counter static, n counter, PRIMARY KEY (k, c))
CREATE TABLE dense (k text, a int, b text, v int, PRIMARY KEY (k, a, b)) WITH COMPACT STORAGE
CREATE TABLE bare (k text, j int, a int, PRIMARY KEY ((k, j), a)) WITH COMPACT STORAGE \
    AND CLUSTERING ORDER BY (a DESC)
CREATE TABLE named (k text PRIMARY KEY, v int) WITH COMPACT STORAGE
CREATE INDEX ON named (v)
CREATE TABLE brief (k text PRIMARY KEY, v int) WITH default_time_to_live = 630720000 \
    AND comment = 'it''s é' AND bloom_filter_fp_chance = 0.5 AND caching = {'keys': 'NONE'} \
    AND compaction = {'class': 'LeveledCompactionStrategy', 'sstable_size_in_mb': 5} \
    AND compression = {} AND speculative_retry = 'NONE'
CREATE TABLE wide (k int, c int, v int, w text, PRIMARY KEY (k, c))
ALTER TABLE deletes WITH gc_grace_seconds = 2147483647
"""

# ROW is 'old' in the data files, and 'new' in the log.
ROWS = """
INSERT INTO shapes (k, j, a, b, s, z, v, l, e, m, n, f, p, gone, gones) VALUES (ROW, 1, 1, ROW, \
    ROW, {1}, ROW, [ROW], {ROW}, {ROW: 1}, {1: ROW}, [1], {x: 1, tags: {'a'}}, 'gone', {1})
UPDATE shapes SET l = ['first'] + l WHERE k = ROW AND j = 1 AND a = 1 AND b = ROW
UPDATE shapes USING TTL 630720000 SET l = l + ['last'] WHERE k = ROW AND j = 1 AND a = 1 AND b = ROW
INSERT INTO shapes (k, j, a, b) VALUES (ROW, 1, 2, 'only a key')
INSERT INTO shapes (k, j, a, b, v) VALUES (ROW, 1, 3, '', 'expired') USING TTL 1
INSERT INTO shapes (k, j, z) VALUES (ROW, 2, {2})
INSERT INTO deletes (k, c, v, e) VALUES (ROW, 0, 0, {0}) USING TIMESTAMP 10
DELETE v, e FROM deletes USING TIMESTAMP 20 WHERE k = ROW AND c = 0
DELETE FROM deletes USING TIMESTAMP 20 WHERE k = ROW AND c = 1
DELETE FROM deletes USING TIMESTAMP 20 WHERE k = ROW AND c > 2 AND c <= 4
DELETE FROM deletes USING TIMESTAMP 20 WHERE k = ROW AND c >= 6
UPDATE hits SET n = n + 41, total = total - 3 WHERE k = ROW AND c = 1
INSERT INTO dense (k, a, b, v) VALUES (ROW, 1, 'a', 1)
INSERT INTO dense (k, a, v) VALUES (ROW, 2, 2)
INSERT INTO bare (k, j, a) VALUES (ROW, 1, 1)
INSERT INTO named (k, v) VALUES (ROW, 1)
INSERT INTO brief (k, v) VALUES (ROW, 1)
"""

CHANGES = """
ALTER TYPE place ADD y double
ALTER TYPE place RENAME x TO east
UPDATE shapes SET p.y = 0.5 WHERE k = 'new' AND j = 1 AND a = 1 AND b = 'new'
ALTER TABLE shapes DROP (gone, gones)
ALTER TABLE shapes ADD gone int
ALTER TABLE dense RENAME k TO id AND b TO second AND v TO amount
ALTER TABLE named RENAME k TO id
ALTER TABLE hits RENAME c TO day
ALTER TABLE "Library"."Super" RENAME key TO blog AND column1 TO post
"""

WORK = {"purge": "ALTER TABLE wide DROP w", "index": "CREATE INDEX ON wide (v)"}


def run(wire, script):
    for line in script.strip().splitlines():
        wire(line)


def put_schema(wire):
    run(wire.create_keyspace("app"), SCHEMA)
    for number, kind in enumerate(VALUES):
        for order in "ASC", "DESC":
            wire(
                f"CREATE TABLE {order}{number} (k {kind}, age text, c {kind}, v {kind},"
                f" e set<{kind}>, PRIMARY KEY ((k, age), c)) WITH CLUSTERING ORDER BY (c {order})"
            )
    insert = wire.prepare("INSERT INTO wide (k, c, v, w) VALUES (?, ?, ?, 'dropped')")
    wire.insist(native.batch(*([insert, c // 900, c, c % 100] for c in range(1000))))


def put_rows(wire, age):
    run(wire, ROWS.replace("ROW", f"'{age}'"))
    for number, values in enumerate(VALUES.values()):
        for table in f"asc{number}", f"desc{number}":
            for value in values:
                wire(
                    f"INSERT INTO {table} (k, age, c, v, e)"
                    f" VALUES ({values[-1]}, '{age}', {value}, {value}, {{{value}}})"
                )
