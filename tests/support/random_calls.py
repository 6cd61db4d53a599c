"""Calls of either API with random arguments, which often get past the first checks."""

from classic.cassandra import Cassandra
from thrift.protocol.TProtocol import TProtocolException
from thrift.Thrift import TType

from support import v19
from support.client import KEYSPACE, ONE, as_string
from support.recorded import fields
from support.server import FAMILIES

SERVICES = {"classic": Cassandra, "v19": v19.Cassandra}
BYTES = [
    b"",
    *[b"a"] * 10,  # so that calls often meet in one place
    b"b",
    b"\0",
    b"\xff\xfe",
    b"%s%n",
    bytes(8),
    b"\x7f" * 8,
    b"0",
    b"-1",
    b"9" * 50,
]
NUMBERS = [0, 1, 1, 1, 2, 5, 100, -1, 2**31 - 1, -(2**31)]

# Where random values would never get past the first check: by a field's name, or by its struct's.
KEYSPACES = [KEYSPACE] * 6 + ["Made"]
FAMILY_NAMES = [*FAMILIES, "Hits", "People", "People", "Made"]
TYPES = [
    *["BytesType"] * 12,
    *["LongType", "UTF8Type", "DecimalType", v19.COUNTER, "ReversedType(IntegerType)"],
    *["CompositeType(BytesType,BooleanType)", "DynamicCompositeType(a=>AsciiType)", "Composite(("],
]
PLAUSIBLE = {
    "keyspace": KEYSPACES,
    "KsDef.name": [KEYSPACE, "Made"],
    **dict.fromkeys(["column_family", "cfmap", "cfname", "cfName", "CfDef.name"], FAMILY_NAMES),
    "mutation_map": FAMILY_NAMES,
    "property": ["cluster name", "config file", "keyspaces", "token map", "version"],
    **dict.fromkeys(["start_token", "end_token"], ("0", "1", "9" * 38)),
    **dict.fromkeys(["comparator_type", "subcomparator_type", "validation_class"], TYPES),
    **dict.fromkeys(["key_validation_class", "default_validation_class"], TYPES),
    "column_type": ["Standard", "Standard", "Super"],
    "strategy_class": ["SimpleStrategy", "NetworkTopologyStrategy"],
    **dict.fromkeys(["consistency_level", "commit_consistency_level"], (ONE,)),
    "serial_consistency_level": [v19.ttypes.ConsistencyLevel.SERIAL],
    "column_name": ["a", "a", "b"],
    "op": [v19.EQ] * 4 + [1, 2, 3, 4],
    **dict.fromkeys(["index_type", "default_time_to_live"], (0,)),
    "strategy_options": ["replication_factor", "1"],
}

# The fields of a struct that exclude each other.
CHOICES = {
    "SlicePredicate": [["column_names"], ["slice_range"]],
    "KeyRange": [["start_key", "end_key"], ["start_token", "end_token"]],
    "Mutation": [["column_or_supercolumn"], ["deletion"]],
    "ColumnOrSuperColumn": [
        ["column"],
        ["super_column"],
        ["counter_column"],
        ["counter_super_column"],
    ],
}


def methods(service):
    return [name for name in vars(service.Iface) if not name.startswith("_")]


def random_fields(rng, struct):
    """Leaves a field out now and then, and more often where the struct can do without it."""
    values = {}
    for name, *kind in fields(struct):
        key = f"{struct.__name__}.{name}"
        values[name] = random_value(rng, key if key in PLAUSIBLE else name, *kind)
    if struct.__name__ in CHOICES and rng.random() < 0.9:
        groups = [group for group in CHOICES[struct.__name__] if group[0] in values]
        groups.remove(rng.choice(groups))
        return values | {name: None for group in groups for name in group}
    for name in values:
        if rng.random() < (0.4 if is_optional(struct, values, name) else 0.01):
            values[name] = None
    return values


def is_optional(struct, values, name):
    try:
        struct(**{**values, name: None}).validate()
    except TProtocolException:
        return False
    return True


def random_value(rng, name, kind, details):
    if (
        name in PLAUSIBLE
        and kind not in (TType.MAP, TType.STRUCT, TType.LIST)
        and rng.random() < 0.95
    ):
        value = rng.choice(PLAUSIBLE[name])
        return value.encode() if details == "BINARY" else value
    match kind:
        case TType.STRING:
            return rng.choice(BYTES) if details == "BINARY" else as_string(rng.choice(BYTES))
        case TType.STRUCT:
            return details[0](**random_fields(rng, details[0]))
        case TType.LIST:
            return [random_value(rng, name, *details[:2]) for _ in range(rng.randrange(3))]
        case TType.MAP:
            return {
                random_value(rng, name, *details[:2]): random_value(rng, name, *details[2:4])
                for _ in range(rng.randrange(3))
            }
        case TType.BOOL:
            return rng.random() < 0.5
    return rng.choice(NUMBERS)


def random_call(rng, service):
    """Favours single writes, and seldom truncates, so that reads have something to find."""
    names = methods(service)
    (method,) = rng.choices(names, [{"insert": 5, "truncate": 0.1}.get(name, 1) for name in names])
    return method, *random_fields(rng, getattr(service, f"{method}_args")).values()
