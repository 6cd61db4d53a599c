"""The client generated from thrift/v19.thrift, and short ways to build its arguments."""

from v19.cassandra import Cassandra, ttypes

from support.client import KEYSPACE, Connection

ONE = ttypes.ConsistencyLevel.ONE
EQ = ttypes.IndexOperator.EQ
MARSHAL = "org.apache.cassandra.db.marshal."
COUNTER = "CounterColumnType"
ALL = 2**31 - 1

Invalid = ttypes.InvalidRequestException


class Client(Connection, Cassandra.Client):
    def put(self, family, key, name, value, timestamp=1, super_column=None, ttl=None):
        column = ttypes.Column(name, value, timestamp, ttl)
        self.insert(key, parent(family, super_column), column, ONE)

    def bump(self, family, key, name, amount=1, super_column=None):
        self.add(key, parent(family, super_column), ttypes.CounterColumn(name, amount), ONE)

    def row(self, family, key, **bounds):
        """Returns a slice as a dict, in the server's order. A super column is a dict inside it."""
        return as_dict(self.get_slice(key, parent(family), between(**bounds), ONE))

    def rows(self, family, **bounds):
        """Scans a range, by default of all rows."""
        keys = ttypes.KeyRange(**(bounds or {"start_key": b"", "end_key": b""}), count=ALL)
        found = self.get_range_slices(parent(family), between(), keys, ONE)
        return {row.key: as_dict(row.columns) for row in found}

    def find(self, family, name, value):
        """Returns the keys of the rows that an index finds."""
        clause = ttypes.IndexClause([equals(name, value)], b"", ALL)
        return [row.key for row in self.get_indexed_slices(parent(family), clause, named(), ONE)]

    def families(self, keyspace=KEYSPACE):
        return {family.name: family for family in self.describe_keyspace(keyspace).cf_defs}


def keyspace_def(name, *families, copies=1, **options):
    strategy = {"replication_factor": str(copies)}
    return ttypes.KsDef(name, "SimpleStrategy", strategy, cf_defs=list(families), **options)


def family_def(name, keyspace=KEYSPACE, **options):
    return ttypes.CfDef(keyspace, name, **options)


def indexed(name, validator="BytesType"):
    return ttypes.ColumnDef(name, validator, ttypes.IndexType.KEYS)


def equals(name, value):
    return ttypes.IndexExpression(name, EQ, value)


def path(family, name=None, super_column=None):
    return ttypes.ColumnPath(family, super_column, name)


def parent(family, super_column=None):
    return ttypes.ColumnParent(family, super_column)


def between(start=b"", finish=b"", reverse=False, count=ALL):
    return ttypes.SlicePredicate(slice_range=ttypes.SliceRange(start, finish, reverse, count))


def named(*names):
    return ttypes.SlicePredicate(column_names=list(names))


def write(name, value, timestamp=1):
    """Returns a mutation. A number is added to a counter, and a dict is a super column."""
    if isinstance(value, int):
        entry = {"counter_column": ttypes.CounterColumn(name, value)}
    elif isinstance(value, bytes):
        entry = {"column": ttypes.Column(name, value, timestamp)}
    elif all(isinstance(each, int) for each in value.values()):
        counters = [ttypes.CounterColumn(*each) for each in value.items()]
        entry = {"counter_super_column": ttypes.CounterSuperColumn(name, counters)}
    else:
        columns = [ttypes.Column(*each, timestamp) for each in value.items()]
        entry = {"super_column": ttypes.SuperColumn(name, columns)}
    return ttypes.Mutation(ttypes.ColumnOrSuperColumn(**entry))


def delete(timestamp, predicate=None, super_column=None):
    return ttypes.Mutation(deletion=ttypes.Deletion(timestamp, super_column, predicate))


def as_dict(entries):
    result = {}
    for entry in entries:
        (item,) = filter(None, vars(entry).values())
        is_super = hasattr(item, "columns")
        result[item.name] = {c.name: c.value for c in item.columns} if is_super else item.value
    assert len(result) == len(entries), "a name came twice"
    return result
