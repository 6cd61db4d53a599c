"""Random writes and queries, on every layout, against a dict that is filtered and sorted."""

import operator
from dataclasses import dataclass

import pytest

from support import EFFORT
from support.server import storage_conf

VALUES = range(-2, 4)
BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# Rows this long make a partition several pages of the store.
PADDING = "." * 150


@dataclass
class Shape:
    clustering: dict  # whether each column descends
    definition: str = ""
    indexes: tuple = ()
    family: str = ""


def table(options="", extra="", indexes=(), **clustering):
    order = ", ".join(f"{name} {'DESC' if down else 'ASC'}" for name, down in clustering.items())
    columns = "".join(f"{name} int, " for name in clustering)
    key = f"PRIMARY KEY (key, {', '.join(clustering)})"
    body = f"(key int, {columns}value text, {extra}{key})"
    return Shape(clustering, f"{body} WITH {options}CLUSTERING ORDER BY ({order})", indexes)


COMPACT = "COMPACT STORAGE AND "
TYPED = 'KeyType="Int32" ValueType="UTF8"'
SHAPES = {
    "table": table(a=False, b=True, c=False),
    "with statics": table(extra="s int static, ", a=True, b=False),
    "indexed": table(extra="s int static, ", indexes=("value", "b", "s"), a=True, b=True),
    "composite cells": table(COMPACT, a=True, b=False),
    "plain cells": table(COMPACT, a=False),
    "reversed cells": table(COMPACT, a=True),
    "super": Shape(
        {"column1": True, "column2": False},
        family='ColumnType="Super" CompareWith="ReversedType(Int32)" CompareSubcolumnsWith="Int32"',
    ),
}


def listed(values):
    return f"({', '.join(map(str, values))})"


class World:
    def __init__(self, db, shape, rng):
        self.db, self.shape, self.rng = db, shape, rng
        self.names = list(shape.clustering)
        self.rows = {key: {} for key in range(5)}
        self.statics = {}
        self.has_statics = "static" in shape.definition

    def pick(self, count):
        return tuple(self.rng.choices(VALUES, k=count))

    def restrict(self):
        """Returns relations on the clustering columns that a seek can serve, and their test."""
        rng, relations, tests = self.rng, [], []
        depth = rng.randint(0, len(self.names))
        for place, name in enumerate(self.names[:depth]):
            wanted = self.pick(rng.choice([1, 1, 3, 8]))
            relations.append(f"{name} IN {listed(wanted)}")
            tests.append(lambda row, place=place, wanted=wanted: row[place] in wanted)
        for signs in ([">", ">="], ["<", "<="]):
            if depth < len(self.names) and rng.random() < 0.6:
                bound, sign = self.pick(rng.randint(1, len(self.names) - depth)), rng.choice(signs)
                span = slice(depth, depth + len(bound))
                relations.append(f"{listed(self.names[span])} {sign} {listed(bound)}")
                tests.append(lambda row, s=span, b=bound, op=BOUNDS[sign]: op(row[s], b))
        return relations, lambda row: all(test(row) for test in tests)

    def change(self):
        key, chance = self.rng.choice(list(self.rows)), self.rng.random()
        if chance < 0.25:
            relations, holds = self.restrict()
            self.db(f"DELETE FROM t WHERE {' AND '.join([f'key = {key}', *relations])}")
            self.rows[key] = {row: v for row, v in self.rows[key].items() if not holds(row)}
            if not relations:
                self.statics.pop(key, None)
        elif chance < 0.4 and self.has_statics:
            self.statics[key] = self.rng.randrange(2)
            self.db(f"UPDATE t SET s = {self.statics[key]} WHERE key = {key}")
        else:
            added = {self.pick(len(self.names)): self.some_value() for _ in range(30)}
            columns = listed(["key", *self.names, "value"])
            inserts = (
                f"INSERT INTO t {columns} VALUES {listed([key, *row, repr(value)])}"
                for row, value in added.items()
            )
            self.db(f"BEGIN BATCH {' '.join(inserts)} APPLY BATCH")
            self.rows[key] |= added

    def some_value(self):
        return self.rng.choice("xyz") + PADDING

    def choose_keys(self, tokens):
        """Returns relations, the keys in their order, and whether they are named."""
        rng, in_ring = self.rng, sorted(tokens, key=tokens.get)
        if rng.random() < 0.55:
            keys = sorted(rng.sample(in_ring, rng.choice([1, 1, 3])))
            return [f"key IN {listed(keys)}"], keys, True
        relations = []
        for signs in ([">", ">="], ["<", "<="]):
            if rng.random() < 0.3:
                sign, key = rng.choice(signs), rng.choice(list(tokens))
                relations.append(f"token(key) {sign} token({key})")
                in_ring = [each for each in in_ring if BOUNDS[sign](tokens[each], tokens[key])]
        return relations, in_ring, False

    def sorted_rows(self, key, backwards):
        signs = [-1 if down else 1 for down in self.shape.clustering.values()]
        rows = sorted(self.rows[key], key=lambda row: [*map(operator.mul, row, signs)])
        return rows[::-1] if backwards else rows

    def query(self, tokens):
        rng = self.rng
        relations, keys, is_named = self.choose_keys(tokens)
        on_rows, holds = self.restrict()
        value = self.some_value() if rng.random() < 0.3 else None
        on_rows += [f"value = '{value}'"] if value else []
        last = rng.choice(VALUES) if self.shape.indexes and not on_rows else None
        last = last if rng.random() < 0.5 else None
        on_rows += [] if last is None else [f"b = {last}"]
        static = rng.randrange(2) if self.has_statics and rng.random() < 0.2 else None
        relations += on_rows + ([] if static is None else [f"s = {static}"])
        backwards = is_named and len(keys) == 1 and not self.shape.indexes and rng.random() < 0.5

        expected = []
        for key in keys:
            shared = (self.statics.get(key),) * self.has_statics
            if static is not None and shared != (static,):
                continue
            expected += [
                (key, *row, *shared, self.rows[key][row])
                for row in self.sorted_rows(key, backwards)
                if holds(row) and value in (None, self.rows[key][row]) and last in (None, row[-1])
            ]
            if key in self.statics and not self.rows[key] and not on_rows:
                expected.append((key, *[None] * len(self.names), *shared, None))

        where = f" WHERE {' AND '.join(relations)}" if relations else ""
        first, descends = next(iter(self.shape.clustering.items()))
        order = f" ORDER BY {first} {'ASC' if descends else 'DESC'}" if backwards else ""
        limit = rng.choice([3, 20, 9999])
        text = f"SELECT * FROM t{where}{order} LIMIT {limit} ALLOW FILTERING"
        assert self.db(text, fetch=rng.choice([2, 17, 5000])) == expected[:limit], text
        if rng.random() < 0.2:
            assert self.db(f"SELECT count(*) FROM t{where} ALLOW FILTERING") == [(len(expected),)]
        return len(expected)


@pytest.mark.parametrize("name", SHAPES)
def test_queries_follow_the_model(new_server, rng, name):
    shape = SHAPES[name]
    partitioners = ["Random", "Murmur3", "ByteOrdered"]
    partitioner = partitioners[list(SHAPES).index(name) % len(partitioners)]
    families = {"t": f"{shape.family} {TYPED}"} if shape.family else {"Other": ""}
    server = new_server(storage_conf(families, Partitioner=partitioner)).start()
    db = server.connect_cql("Library")
    if shape.definition:
        db(f"CREATE TABLE t {shape.definition}")
    world = World(db, shape, rng)
    db("CREATE TABLE keys (key int PRIMARY KEY)")
    for key in world.rows:
        db(f"INSERT INTO keys (key) VALUES ({key})")
    tokens = dict(db("SELECT key, token(key) FROM keys"))

    found = 0
    for step in range(30 * EFFORT):
        if step == 8:
            for column in shape.indexes:
                db(f"CREATE INDEX ON t ({column})")
        world.change()
        found += sum(world.query(tokens) for _ in range(4))
        live = [
            key for key in sorted(tokens, key=tokens.get) if world.rows[key] or key in world.statics
        ]
        assert db("SELECT DISTINCT key FROM t", fetch=2) == [(key,) for key in live]
    assert found > 100


def test_partitions_are_merged_in_the_order_asked_for(db, rng):
    db("CREATE TABLE t (k int, a int, PRIMARY KEY (k, a)) WITH CLUSTERING ORDER BY (a DESC)")
    rows = [(a % 3, a) for a in rng.sample(range(-50, 50), 40)]
    for row in rows:
        db("INSERT INTO t (k, a) VALUES (?, ?)", *row)
    rows.sort(key=lambda row: row[1])
    assert db("SELECT * FROM t WHERE k IN (2, 0, 1) ORDER BY a ASC LIMIT 9") == rows[:9]
    assert db("SELECT * FROM t WHERE k IN (2, 0, 1) ORDER BY a DESC", fetch=None) == rows[::-1]


def test_sorted_partitions_keep_their_own_static_values(db):
    db("CREATE TABLE t (k int, c int, s int static, PRIMARY KEY (k, c))")
    db("INSERT INTO t (k, c, s) VALUES (0, 1, 7)")
    db("INSERT INTO t (k, c) VALUES (0, 2)")
    db("INSERT INTO t (k, c) VALUES (1, 0)")
    # The LIMIT ends the read of partition 0 in its middle.
    assert db("SELECT k, s FROM t WHERE k IN (0, 1) ORDER BY c LIMIT 1") == [(1, None)]


def test_equal_clustering_values_are_one_row(db):
    db("CREATE TABLE t (k int, c decimal, a int, b int, PRIMARY KEY (k, c))")
    db("UPDATE t SET a = 1 WHERE k = 0 AND c = 1.5")
    db("UPDATE t SET b = 2 WHERE k = 0 AND c = 1.50")
    assert db("SELECT a, b FROM t") == [(1, 2)]


def test_collections_keep_their_order_in_a_reversed_read(db):
    db("CREATE TYPE pair (x int, y int, z int)")
    db("""CREATE TABLE t (k int, c int, s list<int> static, l list<int>, m map<int, int>, u pair,
          PRIMARY KEY (k, c))""")
    for c in range(2):
        db(f"""INSERT INTO t (k, c, s, l, m, u)
               VALUES (0, {c}, [3, 1, 2], [5, 4, 6], {{1: 2, -1: 3}}, {{x: 1, z: 3}})""")
    rows = db("SELECT c, s, l, m, u FROM t WHERE k = 0 ORDER BY c DESC")
    assert [(c, s, items, list(m.items()), tuple(u)) for c, s, items, m, u in rows] == [
        (c, [3, 1, 2], [5, 4, 6], [(-1, 3), (1, 2)], (1, None, 3)) for c in (1, 0)
    ]
