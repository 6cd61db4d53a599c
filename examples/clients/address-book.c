/* An address book: one row, with a super column for each person. Run: ./run c [PORT]
 * Once Colonnade is installed: cc address-book.c $(pkg-config --cflags --libs colonnade-client)
 *
 * A generated struct is a GObject. It keeps its own reference to each property that is set. */
#include <classic_cassandra.h>
#include <colonnade/client.h>

#include <stdio.h>
#include <string.h>

#define KEYSPACE "Examples"
#define FAMILY "AddressBook"
#define ROW "writers"
#define ONE CLASSIC_CONSISTENCY_LEVEL_ONE
#define TIMEOUT_MS 10000

static const struct {
    const char *name, *town, *street;
} people[] = {
    {"Hugo", "Paris", "6 place des Vosges"},
    {"Brontë", "Haworth", "Church Street"},
    {"Dickens", "London", "48 Doughty Street"},
    {"Austen", "Chawton", "Winchester Road"},
};

/* A call that fails sets the error and, where the server threw one, that exception. */
typedef struct {
    ClassicInvalidRequestException *invalid;
    ClassicUnavailableException *unavailable;
    ClassicTimedOutException *timed_out;
    GError *error;
} Failure;

#define THROWS(f) &(f)->invalid, &(f)->unavailable, &(f)->timed_out, &(f)->error

static GByteArray *bytes(const char *text)
{
    return g_byte_array_append(g_byte_array_new(), (const guint8 *)text, strlen(text));
}

/* Timestamps are microseconds, by convention. The highest one wins. */
static ClassicColumn *column_new(const char *name, const char *value)
{
    ClassicColumn *column = g_object_new(CLASSIC_TYPE_COLUMN, NULL);
    column->name = bytes(name);
    column->value = bytes(value);
    column->timestamp = g_get_real_time();
    return column;
}

static gboolean write_people(ClassicCassandraIf *client, Failure *failure)
{
    g_autoptr(GPtrArray) mutations = g_ptr_array_new_with_free_func(g_object_unref);
    for (gsize i = 0; i < G_N_ELEMENTS(people); i++) {
        g_autoptr(GByteArray) name = bytes(people[i].name);
        g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_object_unref);
        g_ptr_array_add(columns, column_new("town", people[i].town));
        g_ptr_array_add(columns, column_new("street", people[i].street));
        g_autoptr(GObject) person =
            g_object_new(CLASSIC_TYPE_SUPER_COLUMN, "name", name, "columns", columns, NULL);
        g_autoptr(GObject) entry =
            g_object_new(CLASSIC_TYPE_COLUMN_OR_SUPER_COLUMN, "super_column", person, NULL);
        g_ptr_array_add(mutations,
                        g_object_new(CLASSIC_TYPE_MUTATION, "column_or_supercolumn", entry, NULL));
    }
    g_autoptr(GHashTable) families = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(families, FAMILY, mutations);
    g_hash_table_insert(rows, ROW, families);
    return classic_cassandra_if_batch_mutate(client, KEYSPACE, rows, ONE, THROWS(failure));
}

/* The server keeps people, and the columns of each, sorted by name. An empty bound is open. */
static gboolean show(ClassicCassandraIf *client, const char *title, const char *start,
                     const char *finish, Failure *failure)
{
    g_autoptr(GByteArray) from = bytes(start);
    g_autoptr(GByteArray) to = bytes(finish);
    g_autoptr(GObject) range =
        g_object_new(CLASSIC_TYPE_SLICE_RANGE, "start", from, "finish", to, NULL);
    g_autoptr(GObject) names =
        g_object_new(CLASSIC_TYPE_SLICE_PREDICATE, "slice_range", range, NULL);
    g_autoptr(GObject) parent =
        g_object_new(CLASSIC_TYPE_COLUMN_PARENT, "column_family", FAMILY, NULL);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_object_unref);
    if (!classic_cassandra_if_get_slice(client, &entries, KEYSPACE, ROW,
                                        CLASSIC_COLUMN_PARENT(parent),
                                        CLASSIC_SLICE_PREDICATE(names), ONE, THROWS(failure)))
        return FALSE;

    puts(title);
    for (guint i = 0; i < entries->len; i++) {
        ClassicSuperColumn *person =
            CLASSIC_COLUMN_OR_SUPER_COLUMN(entries->pdata[i])->super_column;
        printf("  %.*s\n", (int)person->name->len, person->name->data);
        for (guint j = 0; j < person->columns->len; j++) {
            ClassicColumn *column = person->columns->pdata[j];
            printf("    %.*s: %.*s\n", (int)column->name->len, column->name->data,
                   (int)column->value->len, column->value->data);
        }
    }
    return TRUE;
}

static gboolean delete_person(ClassicCassandraIf *client, const char *name, Failure *failure)
{
    g_autoptr(GByteArray) person = bytes(name);
    g_autoptr(GObject) path = g_object_new(CLASSIC_TYPE_COLUMN_PATH, "column_family", FAMILY,
                                           "super_column", person, NULL);
    return classic_cassandra_if_remove(client, KEYSPACE, ROW, CLASSIC_COLUMN_PATH(path),
                                       g_get_real_time(), ONE, THROWS(failure));
}

int main(int argc, char **argv)
{
    guint16 port = argc > 1 ? g_ascii_strtoull(argv[1], NULL, 10) : 9160;
    Failure failure = {0};
    ClassicCassandraIf *client = cln_client_connect(CLASSIC_TYPE_CASSANDRA_CLIENT, "127.0.0.1",
                                                    port, TIMEOUT_MS, &failure.error);
    gboolean ok = client && write_people(client, &failure) &&
                  show(client, "From B to E:", "B", "E", &failure) &&
                  delete_person(client, "Dickens", &failure) &&
                  show(client, "Everyone, after deleting Dickens:", "", "", &failure);
    if (failure.invalid)
        fprintf(stderr, "refused: %s\n", failure.invalid->why);
    else if (!ok)
        fprintf(stderr, "no answer on port %u: %s\n", port, failure.error->message);

    g_clear_object(&failure.invalid);
    g_clear_object(&failure.unavailable);
    g_clear_object(&failure.timed_out);
    g_clear_error(&failure.error);
    g_clear_object(&client);
    return ok ? 0 : 1;
}
