<?php
// An address book: one row, with a super column for each person. Run: ./run php [PORT]

use cassandra\{CassandraClient, Column, ColumnOrSuperColumn, ColumnParent, ColumnPath};
use cassandra\{ConsistencyLevel, InvalidRequestException, Mutation};
use cassandra\{SlicePredicate, SliceRange, SuperColumn};
use Thrift\Exception\TException;
use Thrift\Protocol\TBinaryProtocol;
use Thrift\Transport\{TFramedTransport, TSocket};

// The include path has a folder for each namespace: cassandra and Thrift.
spl_autoload_register(fn (string $class) => require strtr($class, '\\', '/') . '.php');

const KEYSPACE = 'Examples', FAMILY = 'AddressBook', ROW = 'writers';
const ONE = ConsistencyLevel::ONE;

const PEOPLE = [
    'Hugo' => ['town' => 'Paris', 'street' => '6 place des Vosges'],
    'Brontë' => ['town' => 'Haworth', 'street' => 'Church Street'],
    'Dickens' => ['town' => 'London', 'street' => '48 Doughty Street'],
    'Austen' => ['town' => 'Chawton', 'street' => 'Winchester Road'],
];

// Timestamps are microseconds, by convention. The highest one wins.
function now(): int
{
    return (int) (new DateTime())->format('Uu');
}

function write(CassandraClient $client): void
{
    $mutations = [];
    foreach (PEOPLE as $name => $address) {
        $columns = [];
        foreach ($address as $key => $value) {
            $columns[] = new Column(['name' => $key, 'value' => $value, 'timestamp' => now()]);
        }
        $person = new SuperColumn(['name' => $name, 'columns' => $columns]);
        $entry = new ColumnOrSuperColumn(['super_column' => $person]);
        $mutations[] = new Mutation(['column_or_supercolumn' => $entry]);
    }
    $client->batch_mutate(KEYSPACE, [ROW => [FAMILY => $mutations]], ONE);
}

// The server keeps people, and the columns of each, sorted by name. An empty bound is open.
function show(CassandraClient $client, string $start, string $finish): void
{
    $range = new SliceRange(['start' => $start, 'finish' => $finish]);
    $names = new SlicePredicate(['slice_range' => $range]);
    $parent = new ColumnParent(['column_family' => FAMILY]);
    foreach ($client->get_slice(KEYSPACE, ROW, $parent, $names, ONE) as $entry) {
        echo "  {$entry->super_column->name}\n";
        foreach ($entry->super_column->columns as $column) {
            echo "    $column->name: $column->value\n";
        }
    }
}

function delete(CassandraClient $client, string $name): void
{
    $path = new ColumnPath(['column_family' => FAMILY, 'super_column' => $name]);
    $client->remove(KEYSPACE, ROW, $path, now(), ONE);
}

$port = (int) ($argv[1] ?? 9160);
$socket = new TSocket('127.0.0.1', $port);
$socket->setSendTimeout(10000); // the defaults are under a second
$socket->setRecvTimeout(10000);
$transport = new TFramedTransport($socket);
$client = new CassandraClient(new TBinaryProtocol($transport));
try {
    $transport->open();
    write($client);
    echo "From B to E:\n";
    show($client, 'B', 'E');
    delete($client, 'Dickens');
    echo "Everyone, after deleting Dickens:\n";
    show($client, '', '');
    $transport->close();
} catch (InvalidRequestException $error) {
    fwrite(STDERR, "refused: $error->why\n");
    exit(1);
} catch (TException $error) {
    fwrite(STDERR, "no answer on port $port: {$error->getMessage()}\n");
    exit(1);
}
