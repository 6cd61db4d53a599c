// Version 3 of the Java driver, for ../test_prepared.py, which describes the commands.

import com.datastax.driver.core.*;
import java.util.*;

public class Client3 {
    static final Scanner lines = new Scanner(System.in);
    static final Map<String, PreparedStatement> statements = new HashMap<>();

    static Object valueFor(DataType type) {
        if (type instanceof UserType) {
            UDTValue value = ((UserType) type).newValue();
            ((UserType) type).getFieldNames().forEach(name -> value.setInt(name, name.charAt(0)));
            return value;
        }
        return type.equals(DataType.cfloat()) ? (Object) 5f : (Object) 5;
    }

    static String spell(Object value) {
        SortedSet<String> parts = new TreeSet<>();
        if (value instanceof Row) {
            for (ColumnDefinitions.Definition column : ((Row) value).getColumnDefinitions())
                parts.add(column.getName() + "=" + spell(((Row) value).getObject(column.getName())));
        } else if (value instanceof UDTValue) {
            for (String name : ((UDTValue) value).getType().getFieldNames())
                parts.add(name + "=" + spell(((UDTValue) value).getObject(name)));
        } else {
            return String.valueOf(value);
        }
        return "(" + String.join(" ", parts) + ")";
    }

    static String run(Session session, String text, boolean pauses) {
        PreparedStatement statement = statements.computeIfAbsent(text, session::prepare);
        Object[] values =
            statement.getVariables().asList().stream().map(it -> valueFor(it.getType())).toArray();
        String rows = "";
        for (Row row : session.execute(statement.bind(values).setFetchSize(1))) {
            if (pauses && rows.isEmpty()) {
                System.out.println("paused");
                lines.nextLine();
            }
            rows += spell(row);
        }
        return rows;
    }

    public static void main(String[] arguments) {
        Session session = Cluster.builder()
            .addContactPoint("127.0.0.1")
            .withPort(Integer.parseInt(arguments[0]))
            .withSocketOptions(
                new SocketOptions().setConnectTimeoutMillis(60000).setReadTimeoutMillis(60000))
            .withoutJMXReporting()
            .build()
            .connect();
        while (lines.hasNextLine()) {
            String[] words = lines.nextLine().split(" ", 2);
            try {
                if (words[0].equals("forget"))
                    statements.clear();
                boolean pauses = words[0].equals("pause");
                System.out.println("ok " + (words.length > 1 ? run(session, words[1], pauses) : ""));
            } catch (RuntimeException error) {
                System.out.println("error " + error.toString().replace('\n', ' '));
            }
        }
        System.exit(0);
    }
}
