# An address book: one row, with a super column for each person. Run: ./run perl [PORT]
#
# Thrift's library sends and returns bytes, so there is no "use utf8" here.
use v5.36;

use Cassandra::Cassandra;
use Thrift::BinaryProtocol;
use Thrift::FramedTransport;
use Thrift::Socket;
use Time::HiRes qw(gettimeofday);

use constant { KEYSPACE => 'Examples', FAMILY => 'AddressBook', ROW => 'writers' };
use constant ONE => Cassandra::ConsistencyLevel::ONE;

my %people = (
    'Hugo'    => { town => 'Paris',   street => '6 place des Vosges' },
    'Brontë'  => { town => 'Haworth', street => 'Church Street' },
    'Dickens' => { town => 'London',  street => '48 Doughty Street' },
    'Austen'  => { town => 'Chawton', street => 'Winchester Road' },
);

# Timestamps are microseconds, by convention. The highest one wins.
sub now () {
    my ($seconds, $microseconds) = gettimeofday;
    return $seconds * 1_000_000 + $microseconds;
}

sub write_people ($client) {
    my @mutations;
    while (my ($name, $address) = each %people) {
        my @columns = map {
            Cassandra::Column->new({ name => $_, value => $address->{$_}, timestamp => now() })
        } keys %$address;
        my $person = Cassandra::SuperColumn->new({ name => $name, columns => \@columns });
        my $entry = Cassandra::ColumnOrSuperColumn->new({ super_column => $person });
        push @mutations, Cassandra::Mutation->new({ column_or_supercolumn => $entry });
    }
    $client->batch_mutate(KEYSPACE, { ROW, { FAMILY, \@mutations } }, ONE);
}

# The server keeps people, and the columns of each, sorted by name. An empty bound is open.
sub show ($client, $start, $finish) {
    my $range = Cassandra::SliceRange->new({ start => $start, finish => $finish });
    my $names = Cassandra::SlicePredicate->new({ slice_range => $range });
    my $parent = Cassandra::ColumnParent->new({ column_family => FAMILY });
    for my $entry ($client->get_slice(KEYSPACE, ROW, $parent, $names, ONE)->@*) {
        my $person = $entry->super_column;
        say '  ', $person->name;
        say '    ', $_->name, ': ', $_->value for $person->columns->@*;
    }
}

sub delete_person ($client, $name) {
    my $path = Cassandra::ColumnPath->new({ column_family => FAMILY, super_column => $name });
    $client->remove(KEYSPACE, ROW, $path, now(), ONE);
}

my $port = shift // 9160;
my $transport = Thrift::FramedTransport->new(Thrift::Socket->new('127.0.0.1', $port));
my $client = Cassandra::CassandraClient->new(Thrift::BinaryProtocol->new($transport));
eval {
    $transport->open;
    write_people($client);
    say 'From B to E:';
    show($client, 'B', 'E');
    delete_person($client, 'Dickens');
    say 'Everyone, after deleting Dickens:';
    show($client, '', '');
    $transport->close;
    1;
} or do {
    warn $@ isa Cassandra::InvalidRequestException ? "refused: $@->{why}\n"
       : $@ isa Thrift::TTransportException        ? "no answer on port $port: $@->{message}\n"
       :                                             $@;
    exit 1;
};
