"""An address book: one row, with a super column for each person. Run: ./run python [PORT]"""

import sys
import time

from cassandra import Cassandra, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TFramedTransport, TTransportException

KEYSPACE, FAMILY, ROW = "Examples", "AddressBook", "writers"
ONE = ttypes.ConsistencyLevel.ONE

PEOPLE = {
    "Hugo": {"town": "Paris", "street": "6 place des Vosges"},
    "Brontë": {"town": "Haworth", "street": "Church Street"},
    "Dickens": {"town": "London", "street": "48 Doughty Street"},
    "Austen": {"town": "Chawton", "street": "Winchester Road"},
}


def now() -> int:
    """Timestamps are microseconds, by convention. The highest one wins."""
    return time.time_ns() // 1000


def write(client: Cassandra.Client) -> None:
    mutations = []
    for name, address in PEOPLE.items():
        columns = [ttypes.Column(k.encode(), v.encode(), now()) for k, v in address.items()]
        person = ttypes.ColumnOrSuperColumn(super_column=ttypes.SuperColumn(name.encode(), columns))
        mutations.append(ttypes.Mutation(column_or_supercolumn=person))
    client.batch_mutate(KEYSPACE, {ROW: {FAMILY: mutations}}, ONE)


def show(client: Cassandra.Client, start: str, finish: str) -> None:
    """The server keeps people, and the columns of each, sorted by name. An empty bound is open."""
    names = ttypes.SlicePredicate(slice_range=ttypes.SliceRange(start.encode(), finish.encode()))
    for entry in client.get_slice(KEYSPACE, ROW, ttypes.ColumnParent(FAMILY), names, ONE):
        person = entry.super_column
        print(f"  {person.name.decode()}")
        for column in person.columns:
            print(f"    {column.name.decode()}: {column.value.decode()}")


def delete(client: Cassandra.Client, name: str) -> None:
    client.remove(KEYSPACE, ROW, ttypes.ColumnPath(FAMILY, super_column=name.encode()), now(), ONE)


def main(port: str = "9160") -> None:
    transport = TFramedTransport(TSocket("127.0.0.1", int(port)))
    client = Cassandra.Client(TBinaryProtocol(transport))
    try:
        transport.open()
        write(client)
        print("From B to E:")
        show(client, "B", "E")
        delete(client, "Dickens")
        print("Everyone, after deleting Dickens:")
        show(client, "", "")
    except ttypes.InvalidRequestException as error:
        sys.exit(f"refused: {error.why}")
    except TTransportException as error:
        sys.exit(f"no answer on port {port}: {error}")
    finally:
        transport.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
