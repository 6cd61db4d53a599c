"""What make.py puts in the samples with large values, long keys, and expired or trimmed rows."""

import time

from support import v19
from support.server import storage_conf

AGES = b"old", b"new"  # the rows of the first are in data files, and those of the second in the log
YEARS = 630720000
LATE = 10**15  # a blind write's timestamp has to be well above those before the last start
LONG = b"k" * 300  # a prefix of keys, so long that a tombstone's key does not have all of it


def large(label, size=5000):
    """Compresses well, and no two of its chunks are the same."""
    parts = (b"%s %d " % (label, number) * 300 for number in range(size // 1000))
    return b"".join(part[:1000] for part in parts)


def config(partitioner, settings):
    return storage_conf(
        {"Standard": "", "Super": 'ColumnType="Super"', "Overridden": ""},
        '<ColumnFamily Name="People"><Column Name="photo" Indexed="true"/></ColumnFamily>',
        Partitioner=partitioner,
        GCGraceSeconds=2**31 - 1,
        MemoryInMB=64,
        CommitLogSyncPeriodInMS=3_600_000,
        **settings,
    )


def put_wide(client, family, key):
    """Every tenth value is large."""
    values = (large(key + b"%d" % n) if n % 10 == 0 else b"%0200d" % n for n in range(40))
    columns = [v19.write(b"%03d" % n, value, 10) for n, value in enumerate(values)]
    client.batch_mutate({key: {family: columns}}, v19.ONE)


def delete(client, key, timestamp, *predicates):
    deletes = [v19.delete(timestamp, predicate) for predicate in predicates]
    client.batch_mutate({key: {"Standard": deletes}}, v19.ONE)


def put_rows(client, age):
    client.put("Standard", age, b"chunked", large(age, 270_000), 10)
    client.put("Standard", age, b"expired", large(b"expired"), 30, ttl=1)
    client.put("Standard", age, b"expiring", large(b"expiring"), 10, ttl=YEARS)
    client.put("Standard", age, b"small", b"value", 10)
    client.put("Standard", age + b"-inline", b"only", large(b"only"), 10)
    put_wide(client, "Standard", age + b"-wide")
    client.put("Super", age, b"a", large(b"super"), 10, b"group")
    client.put("People", age, b"photo", large(age), 10)
    client.put("Dropped", age, b"c", large(b"dropped"), 10)

    client.put("Standard", LONG + age, b"kept", b"value", 10)
    delete(client, LONG + age, 20, v19.named(b"a"), v19.between(b"c", b"d"), v19.between(b"x", b""))

    for number in range(40):
        client.put("Standard", age + b"-trimmed", b"%03d" % number, b"value", 10 + number)
        delete(client, age + b"-trimmed", 100 + number, v19.named(b"%03d" % (number - 1)))
    for last in b"020", b"030":
        delete(client, age + b"-trimmed", 200, v19.between(b"", last))


def put_old_rows(client):
    client.system_add_column_family(v19.family_def("Dropped"))
    put_rows(client, b"old")
    for number in range(3):
        put_wide(client, "Overridden", b"%d" % number)
    for number in range(600):
        client.put("Standard", b"series", b"%03d" % number, bytes(100), 30, ttl=1)
    client.put("Standard", b"series", b"+live", b"value", 10)


def put_new_rows(client):
    for number in range(3):
        client.put("Overridden", b"%d" % number, b"010", b"unmerged", LATE + number)
    put_rows(client, b"new")
    time.sleep(2)
    client.row("Standard", b"series")  # reports the run of expired pages
