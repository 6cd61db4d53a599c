/* Each repair that thrift/fix-c-glib.pl makes to generated code. Leaks and bad frees show under
 * the sanitizers; the tests also assert whatever can be seen without them. */
#include <classic_cassandra.h>
/* Has many of the same names, so that linking this program is a test too. */
#include <v19_cassandra.h>

#include <pthread.h>
#include <thrift/c_glib/protocol/thrift_binary_protocol.h>
#include <thrift/c_glib/transport/thrift_memory_buffer.h>

/* The sample has a map of maps of lists, with binary keys. */
typedef V19CassandraBatchMutateArgs Sample;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, g_object_unref)

/* The protocol reads from and writes to the bytes. Both are made once, because the library's
 * memory transport leaks when it is finalized. */
static GByteArray *wire;
static ThriftProtocol *protocol;

static void open_wire(void)
{
    wire = g_byte_array_new();
    g_autoptr(GObject) transport =
        g_object_new(THRIFT_TYPE_MEMORY_BUFFER, "buf", wire, "owner", FALSE, NULL);
    protocol = g_object_new(THRIFT_TYPE_BINARY_PROTOCOL, "transport", transport, NULL);
}

static GByteArray *bytes_of(const void *data, guint len)
{
    return g_byte_array_append(g_byte_array_new(), data, len);
}

static Sample *sample_new(void)
{
    return g_object_new(V19_TYPE_CASSANDRA_BATCH_MUTATE_ARGS, NULL);
}

static GByteArray *encode(Sample *sample)
{
    g_byte_array_set_size(wire, 0);
    g_assert_cmpint(thrift_struct_write(THRIFT_STRUCT(sample), protocol, NULL), >, 0);
    return bytes_of(wire->data, wire->len);
}

/* Returns NULL where the message is refused. */
static gpointer decode(GType type, const void *data, guint len)
{
    g_byte_array_append(g_byte_array_set_size(wire, 0), data, len);
    g_autoptr(GObject) object = g_object_new(type, NULL);
    if (thrift_struct_read(THRIFT_STRUCT(object), protocol, NULL) < 0)
        return NULL;
    return g_steal_pointer(&object);
}

static void add_row(Sample *sample, guint32 number)
{
    GHashTable *families =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_hash_table_insert(families, g_strdup_printf("%u", number), g_ptr_array_new());
    g_hash_table_insert(sample->mutation_map, bytes_of(&number, sizeof number), families);
}

static void test_binary_keys(void)
{
    enum {
        ROWS = 300
    };
    g_autoptr(Sample) sent = sample_new();
    for (guint32 i = 0; i < ROWS; i++)
        add_row(sent, i);
    g_autoptr(GByteArray) message = encode(sent);
    g_autoptr(Sample) got = decode(G_OBJECT_TYPE(sent), message->data, message->len);

    g_assert_cmpuint(g_hash_table_size(got->mutation_map), ==, ROWS);
    for (guint32 i = 0; i < ROWS; i++) {
        g_autoptr(GByteArray) key = bytes_of(&i, sizeof i);
        g_autofree char *family = g_strdup_printf("%u", i);
        GHashTable *families = g_hash_table_lookup(got->mutation_map, key);
        g_assert_nonnull(families);
        g_assert_true(g_hash_table_contains(families, family));
    }
}

static void test_repeated_binary_field(void)
{
    static const char message[] = "\x0b\0\1\0\0\0\3one"
                                  "\x0b\0\1\0\0\0\3two"; /* the string's NUL ends the struct */
    V19Column *got = decode(V19_TYPE_COLUMN, message, sizeof message);
    g_assert_cmpmem(got->name->data, got->name->len, "two", 3);
    g_object_unref(got);
}

static void note_release(gpointer flag)
{
    *(gboolean *)flag = TRUE;
}

static void test_finalizer_chains_up(void)
{
    gboolean released = FALSE;
    GObject *column = g_object_new(CLASSIC_TYPE_COLUMN, NULL);
    g_object_set_data_full(column, "flag", &released, note_release);
    g_object_unref(column);
    g_assert_true(released);
}

static void test_shared_map_outlives_struct(void)
{
    g_autoptr(GHashTable) credentials = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(credentials, "username", "demo");
    g_object_unref(
        g_object_new(CLASSIC_TYPE_AUTHENTICATION_REQUEST, "credentials", credentials, NULL));
    g_assert_cmpuint(g_hash_table_size(credentials), ==, 1);
}

static void *encode_thread(void *sample)
{
    return encode(sample);
}

/* A pointer for each key would not fit this thread's stack. */
static void test_large_map_on_small_stack(void)
{
    enum {
        ROWS = 100000,
        STACK = 256 * 1024,
    };
    g_autoptr(Sample) sample = sample_new();
    for (guint32 i = 0; i < ROWS; i++)
        add_row(sample, i);

    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&attributes);
    g_assert_cmpint(pthread_attr_setstacksize(&attributes, STACK), ==, 0);
    g_assert_cmpint(pthread_create(&thread, &attributes, encode_thread, sample), ==, 0);
    pthread_join(thread, &result);
    pthread_attr_destroy(&attributes);
    g_autoptr(GByteArray) message = result;
    g_assert_cmpuint(message->len, >, ROWS * sizeof(guint32));
}

static void test_failure_inside_map(void)
{
    /* One row, with the key "k" and the family "f", whose list has a negative length. */
    static const char message[] = "\x0d\0\1\x0b\x0d\0\0\0\1"
                                  "\0\0\0\1k"
                                  "\x0b\x0f\0\0\0\1"
                                  "\0\0\0\1f"
                                  "\x0c\xff\xff\xff\xff";
    g_assert_null(decode(V19_TYPE_CASSANDRA_BATCH_MUTATE_ARGS, message, sizeof message));
}

static GType (*const unused_types[])(void) = {
    classic_column_parent_get_type,   classic_column_path_get_type, classic_deletion_get_type,
    classic_key_range_get_type,       classic_key_slice_get_type,   classic_mutation_get_type,
    classic_slice_predicate_get_type, classic_slice_range_get_type, classic_super_column_get_type,
    classic_token_range_get_type,
};

static void *use_types(void *barrier)
{
    for (gsize i = 0; i < G_N_ELEMENTS(unused_types); i++) {
        pthread_barrier_wait(barrier);
        g_assert_true(g_type_is_a(unused_types[i](), THRIFT_TYPE_STRUCT));
    }
    return NULL;
}

static void test_first_use_from_many_threads(void)
{
    GThread *threads[8];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, G_N_ELEMENTS(threads));
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("user", use_types, &barrier);
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    pthread_barrier_destroy(&barrier);
}

static void test_application_exception(void)
{
    static const char reply[] = "\x80\1\0\3\0\0\0\1m\0\0\0\0"
                                "\x0b\0\1\0\0\0\2no";
    g_byte_array_append(g_byte_array_set_size(wire, 0), (const guint8 *)reply, sizeof reply);
    g_autoptr(GObject) client = g_object_new(CLASSIC_TYPE_CASSANDRA_CLIENT, "input_protocol",
                                             protocol, "output_protocol", protocol, NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *version = NULL;
    g_assert_false(classic_cassandra_client_recv_describe_version(CLASSIC_CASSANDRA_IF(client),
                                                                  &version, &error));
    g_assert_cmpstr(error->message, ==, "application error: no");
}

static void test_string_constant(void)
{
    static const char version[] = CLASSIC_VERSION;
    g_assert_cmpstr(version, ==, "2.2.0");
}

static void test_enums_of_two_files(void)
{
    g_assert_cmpstr(classic_toString_ConsistencyLevel(1), ==, "CLASSIC_CONSISTENCY_LEVEL_ONE");
    g_assert_cmpstr(v19_toString_ConsistencyLevel(1), ==, "V19_CONSISTENCY_LEVEL_ONE");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    open_wire();
    g_test_add_func("/generated/first-use-from-many-threads", test_first_use_from_many_threads);
    g_test_add_func("/generated/binary-keys", test_binary_keys);
    g_test_add_func("/generated/repeated-binary-field", test_repeated_binary_field);
    g_test_add_func("/generated/finalizer-chains-up", test_finalizer_chains_up);
    g_test_add_func("/generated/shared-map-outlives-struct", test_shared_map_outlives_struct);
    g_test_add_func("/generated/large-map-on-small-stack", test_large_map_on_small_stack);
    g_test_add_func("/generated/failure-inside-map", test_failure_inside_map);
    g_test_add_func("/generated/application-exception", test_application_exception);
    g_test_add_func("/generated/string-constant", test_string_constant);
    g_test_add_func("/generated/enums-of-two-files", test_enums_of_two_files);
    return g_test_run();
}
