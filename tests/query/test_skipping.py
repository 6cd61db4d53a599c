"""Random queries that let the store skip, against a dict: by several indexes at once, by many
clustering ranges, and past the collections and the partitions that a query has no use for."""

import time

import pytest

from support import EFFORT

INDEXES = ("p", "b", "s", "v", "w", "l", "shared")
COLUMNS = ("p", "k", "a", "b", "s", "shared", "v", "w", "l", "z")
LISTS = ("shared", "l", "z")
STATICS = ("s", "shared")
A_VALUES, B_VALUES = range(30), range(3)


class World:
    def __init__(self, db, rng):
        self.db, self.rng = db, rng
        db("""CREATE TABLE t (p int, k int, a int, b int, s int static, shared list<int> static,
              v int, w int, l list<int>, z list<int>, PRIMARY KEY ((p, k), a, b))
              WITH CLUSTERING ORDER BY (a DESC, b ASC)""")
        self.keys = [(p, k) for p in range(3) for k in range(8)]
        self.statics = {key: {} for key in self.keys}
        self.rows = {key: {} for key in self.keys}

    def draw(self, column):
        if column not in LISTS:
            return self.rng.choice([0, 0, 0, 0, 1, 1, 2])
        size = self.rng.choice([1, 2, 7, 8, 9, 20, 20, 150 if self.rng.random() < 0.2 else 1])
        return [self.rng.choice([0, 0, 0, 1, self.rng.randrange(9)]) for _ in range(size)]

    def update(self, where, values, columns, expires):
        """Returns a statement that sets some of the columns, or appends to them."""
        column = self.rng.choice(columns)
        value = self.draw(column)
        if column in LISTS and not expires:
            values[column] = values.get(column, []) + value
        elif not expires:
            values[column] = value
        elif column not in LISTS:
            values.pop(column, None)
        change = f"{column} + {value}" if column in LISTS else value
        return f"UPDATE t USING TTL {int(expires)} SET {column} = {change} WHERE {where}"

    def fill(self, expires):
        """Partitions get no rows, a few, or several pages of them."""
        for key in self.keys:
            where, updates = "p = {} AND k = {}".format(*key), []
            if self.rng.random() < 0.6:
                updates.append(self.update(where, self.statics[key], STATICS, expires))
            for a in self.rng.sample(A_VALUES, [0, 1, 3, 25][key[1] % 4]):
                b = self.rng.choice(B_VALUES)
                values = self.rows[key].setdefault((a, b), {})
                updates += [
                    self.update(f"{where} AND a = {a} AND b = {b}", values, columns, expires)
                    for columns in ("v", "w", "lz")
                    if self.rng.random() < 0.8
                ]
            if updates:
                self.db(f"BEGIN BATCH {' '.join(updates)} APPLY BATCH")

    def restrict(self):
        """Returns relations, each with its column and a test of that column's value."""
        rng, relations = self.rng, []
        if rng.random() < 0.3:
            p, ks = rng.randrange(3), rng.sample(range(8), rng.choice([1, 3]))
            relations += [("p", f"= {p}", p.__eq__), ("k", f"IN {listed(ks)}", ks.__contains__)]
        elif rng.random() < 0.2:
            least = rng.randrange(8)
            relations.append(("k", f"> {least}", least.__lt__))
        if rng.random() < 0.3:
            wanted = rng.sample(range(-5, 35), rng.choice([1, 4, 25]))
            relations.append(("a", f"IN {listed(wanted)}", wanted.__contains__))
        elif rng.random() < 0.4:
            low, high = sorted(rng.choices(A_VALUES, k=2))
            bounds = [("a", f"> {low}", low.__lt__), ("a", f"<= {high}", high.__ge__)]
            relations += rng.sample(bounds, rng.randint(1, 2))
        free = [name for name in INDEXES if all(name != column for column, *_ in relations)]
        for column in rng.sample(free, rng.randrange(4)):
            n = rng.choice([0, 0, 1, 2])
            if column in LISTS:
                relations.append((column, f"CONTAINS {n}", lambda items, n=n: n in items))
            else:
                relations.append((column, f"= {n}", n.__eq__))
        rng.shuffle(relations)
        return relations

    def rows_of(self, key, backwards):
        shared = dict(zip("pk", key, strict=True)) | self.statics[key]
        order = sorted(self.rows[key], key=lambda row: (-row[0], row[1]), reverse=backwards)
        rows = [
            shared | {"a": a, "b": b} | values for a, b in order if (values := self.rows[key][a, b])
        ]
        return rows or [shared] * bool(self.statics[key])

    def query(self, ring):
        rng, relations = self.rng, self.restrict()
        named = [text for column, text, _ in relations if column == "k" and "IN" in text]
        is_plain = all(column in ("p", "k", "a") for column, *_ in relations)
        backwards = bool(named) and "," not in named[0] and is_plain
        selected = rng.sample(COLUMNS, rng.randint(1, 4))
        if set(selected) <= {"p", "k", *STATICS}:
            selected.append("a")
        expected = [
            tuple(row.get(column) for column in selected)
            for key in (self.keys if named else ring)
            for row in self.rows_of(key, backwards)
            if all(column in row and holds(row[column]) for column, _, holds in relations)
        ]
        where = " AND ".join(f"{column} {text}" for column, text, _ in relations)
        order = "ORDER BY a ASC" if backwards else ""
        text = f"SELECT {', '.join(selected)} FROM t {where and 'WHERE'} {where} {order}"
        found = self.db(f"{text} ALLOW FILTERING", fetch=rng.choice([3, 19, 5000]))
        assert found == expected, text
        return len(found)


def listed(values):
    return f"({', '.join(map(str, values))})"


@pytest.mark.parametrize("indexes", [(), INDEXES], ids=["filtered", "indexed"])
def test_queries_follow_the_model(db, rng, indexes):
    world = World(db, rng)
    for column in indexes:
        db(f"CREATE INDEX ON t ({column})")
    # Expired elements of a list, and so their index entries, lie before and after live ones.
    for expires in False, True, False, True:
        world.fill(expires)
    db("CREATE TABLE keys (p int, k int, v int, PRIMARY KEY ((p, k)))")
    db("INSERT INTO keys (p, k) VALUES (9, 9) USING TTL 1")
    while db("SELECT * FROM keys"):
        time.sleep(0.05)
    db("UPDATE keys SET v = 0 WHERE p IN (0, 1, 2) AND k IN ?", list(range(8)))
    ring = db("SELECT p, k FROM keys")
    assert sum(world.query(ring) for _ in range(150 * EFFORT)) > 1000
