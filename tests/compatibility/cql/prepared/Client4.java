// Version 4 of the Java driver, for ../test_prepared.py, which describes the commands.

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.*;
import com.datastax.oss.driver.api.core.cql.*;
import com.datastax.oss.driver.api.core.data.UdtValue;
import com.datastax.oss.driver.api.core.type.*;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.*;

public class Client4 {
    static final Scanner lines = new Scanner(System.in);
    static final Map<String, PreparedStatement> statements = new HashMap<>();

    static Object valueFor(DataType type) {
        if (type instanceof UserDefinedType) {
            UserDefinedType user = (UserDefinedType) type;
            return user.newValue(
                user.getFieldNames().stream().map(it -> (int) it.asInternal().charAt(0)).toArray());
        }
        return type.equals(DataTypes.FLOAT) ? (Object) 5f : (Object) 5;
    }

    static String spell(Object value) {
        SortedSet<String> parts = new TreeSet<>();
        if (value instanceof Row) {
            Row row = (Row) value;
            for (ColumnDefinition column : row.getColumnDefinitions())
                parts.add(column.getName() + "=" + spell(row.getObject(column.getName())));
        } else if (value instanceof UdtValue) {
            UdtValue fields = (UdtValue) value;
            fields.getType().getFieldNames().forEach(
                name -> parts.add(name + "=" + spell(fields.getObject(name))));
        } else {
            return String.valueOf(value);
        }
        return "(" + String.join(" ", parts) + ")";
    }

    static String run(CqlSession session, String text, boolean pauses) {
        PreparedStatement statement = statements.computeIfAbsent(text, session::prepare);
        List<Object> values = new ArrayList<>();
        statement.getVariableDefinitions().forEach(it -> values.add(valueFor(it.getType())));
        String rows = "";
        for (Row row : session.execute(statement.bind(values.toArray()).setPageSize(1))) {
            if (pauses && rows.isEmpty()) {
                System.out.println("paused");
                lines.nextLine();
            }
            rows += spell(row);
        }
        return rows;
    }

    static CqlSession connect(int port) {
        Duration patience = Duration.ofMinutes(1);
        return CqlSession.builder()
            .addContactPoint(new InetSocketAddress("127.0.0.1", port))
            .withLocalDatacenter("datacenter1")
            .withConfigLoader(DriverConfigLoader.programmaticBuilder()
                .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, patience)
                .withDuration(DefaultDriverOption.CONNECTION_INIT_QUERY_TIMEOUT, patience)
                .build())
            .build();
    }

    public static void main(String[] arguments) {
        int port = Integer.parseInt(arguments[0]);
        CqlSession session = connect(port);
        while (lines.hasNextLine()) {
            String[] words = lines.nextLine().split(" ", 2);
            try {
                // A session has a cache of its own, by the statements' texts.
                if (words[0].equals("forget")) {
                    statements.clear();
                    session.closeAsync();
                    session = connect(port);
                }
                boolean pauses = words[0].equals("pause");
                System.out.println("ok " + (words.length > 1 ? run(session, words[1], pauses) : ""));
            } catch (RuntimeException error) {
                System.out.println("error " + error.toString().replace('\n', ' '));
            }
        }
        System.exit(0);
    }
}
