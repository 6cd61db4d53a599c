"""All that a server holds, as plain data that JSON can keep."""

from support import v19


def plain(value):
    """Fields that are not set are left out, so that an IDL may gain some."""
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, list):
        return [plain(item) for item in value]
    if hasattr(value, "thrift_spec"):
        return {name: plain(item) for name, item in vars(value).items() if item is not None}
    return value


def dump(server):
    """Returns each keyspace's definition, and every row of each of its families, in order."""
    client = server.connect19(None)
    everything = v19.ttypes.KeyRange(b"", b"", count=v19.ALL)
    found = {}
    for keyspace in client.describe_keyspaces():
        if keyspace.name == "system":
            continue
        client.set_keyspace(keyspace.name)
        found[keyspace.name] = plain(keyspace)
        for family in keyspace.cf_defs:
            rows = client.get_range_slices(
                v19.parent(family.name), v19.between(), everything, v19.ONE
            )
            found[f"{keyspace.name}.{family.name}"] = plain([row for row in rows if row.columns])
    return found
