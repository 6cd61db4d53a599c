// An address book: one row, with a super column for each person. Run: ./run java [PORT]

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.cassandra.thrift.ConsistencyLevel.ONE;

import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Map;
import org.apache.cassandra.thrift.*;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;
import org.apache.thrift.transport.layered.TFramedTransport;

public class AddressBook {
    static final String KEYSPACE = "Examples", FAMILY = "AddressBook", ROW = "writers";
    static final PrintStream OUT = new PrintStream(System.out, true, UTF_8);

    static final Map<String, Map<String, String>> PEOPLE = Map.of(
            "Hugo", Map.of("town", "Paris", "street", "6 place des Vosges"),
            "Brontë", Map.of("town", "Haworth", "street", "Church Street"),
            "Dickens", Map.of("town", "London", "street", "48 Doughty Street"),
            "Austen", Map.of("town", "Chawton", "street", "Winchester Road"));

    /** Timestamps are microseconds, by convention. The highest one wins. */
    static long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    static ByteBuffer bytes(String text) {
        return UTF_8.encode(text);
    }

    static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    static void write(Cassandra.Client client) throws TException {
        var mutations = new ArrayList<Mutation>();
        PEOPLE.forEach((name, address) -> {
            var person = new SuperColumn().setName(bytes(name));
            address.forEach((k, v) -> person.addToColumns(new Column(bytes(k), bytes(v), now())));
            var entry = new ColumnOrSuperColumn().setSuper_column(person);
            mutations.add(new Mutation().setColumn_or_supercolumn(entry));
        });
        client.batch_mutate(KEYSPACE, Map.of(ROW, Map.of(FAMILY, mutations)), ONE);
    }

    /** The server keeps people, and the columns of each, sorted by name. An empty bound is open. */
    static void show(Cassandra.Client client, String start, String finish) throws TException {
        var range = new SliceRange().setStart(bytes(start)).setFinish(bytes(finish));
        var names = new SlicePredicate().setSlice_range(range);
        for (var entry : client.get_slice(KEYSPACE, ROW, new ColumnParent(FAMILY), names, ONE)) {
            OUT.println("  " + text(entry.super_column.getName()));
            for (var column : entry.super_column.columns) {
                OUT.println("    " + text(column.getName()) + ": " + text(column.getValue()));
            }
        }
    }

    static void delete(Cassandra.Client client, String name) throws TException {
        var path = new ColumnPath(FAMILY).setSuper_column(bytes(name));
        client.remove(KEYSPACE, ROW, path, now(), ONE);
    }

    public static void main(String[] args) throws TException {
        int port = args.length > 0 ? Integer.parseInt(args[0]) : 9160;
        try (var transport = new TFramedTransport(new TSocket("127.0.0.1", port))) {
            var client = new Cassandra.Client(new TBinaryProtocol(transport));
            transport.open();
            write(client);
            OUT.println("From B to E:");
            show(client, "B", "E");
            delete(client, "Dickens");
            OUT.println("Everyone, after deleting Dickens:");
            show(client, "", "");
        } catch (InvalidRequestException error) {
            System.err.println("refused: " + error.why);
            System.exit(1);
        } catch (TTransportException error) {
            System.err.println("no answer on port " + port + ": " + error.getMessage());
            System.exit(1);
        }
    }
}
