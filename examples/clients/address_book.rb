# An address book: one row, with a super column for each person. Run: ./run ruby [PORT]

require 'cassandra'
include CassandraThrift

KEYSPACE = 'Examples'
FAMILY = 'AddressBook'
ROW = 'writers'
ONE = ConsistencyLevel::ONE

PEOPLE = {
  'Hugo' => { 'town' => 'Paris', 'street' => '6 place des Vosges' },
  'Brontë' => { 'town' => 'Haworth', 'street' => 'Church Street' },
  'Dickens' => { 'town' => 'London', 'street' => '48 Doughty Street' },
  'Austen' => { 'town' => 'Chawton', 'street' => 'Winchester Road' }
}.freeze

# Timestamps are microseconds, by convention. The highest one wins.
def now
  Process.clock_gettime(Process::CLOCK_REALTIME, :microsecond)
end

def write(client)
  mutations = PEOPLE.map do |name, address|
    columns = address.map { |k, v| Column.new(name: k.b, value: v.b, timestamp: now) }
    person = ColumnOrSuperColumn.new(super_column: SuperColumn.new(name: name.b, columns: columns))
    Mutation.new(column_or_supercolumn: person)
  end
  client.batch_mutate(KEYSPACE, { ROW => { FAMILY => mutations } }, ONE)
end

# The server keeps people, and the columns of each, sorted by name. An empty bound is open.
def show(client, start, finish)
  names = SlicePredicate.new(slice_range: SliceRange.new(start: start.b, finish: finish.b))
  parent = ColumnParent.new(column_family: FAMILY)
  client.get_slice(KEYSPACE, ROW, parent, names, ONE).map(&:super_column).each do |person|
    puts "  #{person.name}"
    person.columns.each { |column| puts "    #{column.name}: #{column.value}" }
  end
end

def delete(client, name)
  path = ColumnPath.new(column_family: FAMILY, super_column: name.b)
  client.remove(KEYSPACE, ROW, path, now, ONE)
end

port = ARGV.fetch(0, '9160')
transport = Thrift::FramedTransport.new(Thrift::Socket.new('127.0.0.1', port.to_i))
client = Cassandra::Client.new(Thrift::BinaryProtocol.new(transport))
begin
  transport.open
  write(client)
  puts 'From B to E:'
  show(client, 'B', 'E')
  delete(client, 'Dickens')
  puts 'Everyone, after deleting Dickens:'
  show(client, '', '')
rescue InvalidRequestException => e
  abort "refused: #{e.why}"
rescue Thrift::TransportException => e
  abort "no answer on port #{port}: #{e.message}"
ensure
  transport.close
end
