/* A schema change costs the same however many families there are, and stops only the writers of
 * those that it changes. */
#include <stdatomic.h>

#include "base/error.h"
#include "files.h"
#include "model/change.h"
#include "model/declare.h"
#include "store/embedded/scrub.h"

#define KEYSPACE "K"
#define COLUMN cln_bytes_of("c")

enum {
    WRITERS = 3,
    KEYS_PER_WRITER = 200,
    VALUES = 3,
};

typedef struct {
    char *dir;
    ClnStore *store;
    ClnSchema *schema; /* the main thread's */
    atomic_bool is_stopping;
    atomic_uint steps; /* that other threads have finished */
} Site;

static void open_store(Site *site)
{
    g_autoptr(GError) error = NULL;
    site->store = cln_embedded_open(
        &(ClnEmbeddedOptions){site->dir, .memory_mb = 64, .sync_period_ms = 10000}, &error);
    g_assert_no_error(error);
    cln_store_refresh_schema(site->store, &site->schema);
}

static void close_store(Site *site)
{
    g_clear_pointer(&site->schema, cln_schema_unref);
    g_assert_true(cln_store_close(site->store, NULL));
}

static void site_clear(Site *site)
{
    close_store(site);
    files_remove(site->dir);
    g_free(site->dir);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Site, site_clear)

static const ClnFamily *family_in(const ClnSchema *schema, const char *name)
{
    return cln_schema_find_family(schema, KEYSPACE, name);
}

/* Changes */

typedef enum {
    CREATE,
    TOGGLE_INDEX,
    TRUNCATE,
    DROP,
    RETYPE,
    ADD_KEYSPACE,
} ChangeKind;

typedef struct {
    ChangeKind kind;
    const char *name;
} Change;

static ClnFamily *family_new(const char *name)
{
    ClnFamily *family = cln_family_new(KEYSPACE, name);
    cln_family_add_column(family, COLUMN, cln_type_bytes(), NULL);
    return family;
}

static gboolean edit(ClnSchema *draft, const Change *change, GError **error)
{
    if (change->kind == ADD_KEYSPACE)
        return cln_schema_add_keyspace(draft, change->name, error) != NULL;
    if (change->kind == TRUNCATE || change->kind == DROP)
        return (change->kind == DROP ? cln_change_drop_family : cln_change_truncate)(
            draft, KEYSPACE, cln_bytes_of(change->name), error);
    g_autoptr(ClnFamily) family = change->kind == CREATE
                                      ? family_new(change->name)
                                      : cln_family_copy(family_in(draft, change->name));
    ClnColumnDef *column = cln_family_column(family, COLUMN);
    if (change->kind == CREATE)
        return cln_change_add_family(draft, family, error);
    if (change->kind == RETYPE)
        column->type = cln_type_builtin("UUIDType");
    else if (column->index_name)
        g_clear_pointer(&column->index_name, g_free);
    else
        cln_family_index_column(family, column, NULL);
    return cln_change_update_family(draft, family, error);
}

static ClnSchema *with_change(const ClnSchema *current, gpointer change, GError **error)
{
    g_autoptr(ClnSchema) draft = cln_schema_copy(current);
    return edit(draft, change, error) ? g_steal_pointer(&draft) : NULL;
}

static ClnSchema *with_file(const ClnSchema *current, gpointer file, GError **error)
{
    return cln_schema_declare(current, file, error);
}

static void alter(Site *site, ClnAlterFunc func, gpointer data)
{
    g_autoptr(GError) error = NULL;
    cln_store_alter(site->store, func, data, &error);
    g_assert_no_error(error);
    cln_store_refresh_schema(site->store, &site->schema);
}

static void change(Site *site, ChangeKind kind, const char *name)
{
    alter(site, with_change, &(Change){kind, name});
}

/* Loads a storage-conf.xml with the families F0, F1 and so on. */
static void declare(Site *site, guint count)
{
    g_autoptr(ClnSchema) file = cln_schema_new();
    cln_schema_add_keyspace(file, KEYSPACE, NULL);
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("F%u", i);
        cln_schema_put_family(file, family_new(name));
    }
    alter(site, with_file, file);
}

static void site_init(Site *site, guint n_families)
{
    site->dir = g_dir_make_tmp("colonnade-store-XXXXXX", NULL);
    open_store(site);
    declare(site, n_families);
}

/* Rows */

static void add_put(ClnStore *store, ClnWrite *write, const char *name, const guint32 *key,
                    const guint8 *value)
{
    ClnTarget target = {{family_in(write->schema, name)}, cln_bytes(key, sizeof *key)};
    ClnColumn column = {COLUMN, cln_bytes(value, 1), cln_store_timestamp(store)};
    g_assert_true(cln_write_put(write, &target, &column, NULL));
}

static gboolean put(ClnStore *store, const ClnSchema *schema, const char *name, guint32 key,
                    guint8 value, ClnWaitMode mode, GError **error)
{
    g_auto(ClnWrite) write = {0};
    cln_write_init(&write, schema);
    add_put(store, &write, name, &key, &value);
    cln_store_write_and_wait(store, &(ClnWrite *){&write}, 1, mode);
    if (!write.error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&write.error));
    return FALSE;
}

typedef struct {
    ClnSink sink;
    guint count;
} Counter;

static gboolean ignore_row(ClnSink *sink G_GNUC_UNUSED, ClnBytes key G_GNUC_UNUSED)
{
    return TRUE;
}

static gboolean count_column(ClnSink *sink, const ClnColumn *column G_GNUC_UNUSED)
{
    ((Counter *)sink)->count++;
    return TRUE;
}

/* Counts the rows that have @value, through the index if there is one. */
static guint count_rows(ClnStore *store, const ClnSchema *schema, const char *name, guint8 value)
{
    g_autoptr(GError) error = NULL;
    g_auto(ClnScan) scan = {0};
    Counter counter = {{ignore_row, .column = count_column}};
    cln_scan_init(&scan, schema, (ClnParent){family_in(schema, name)}, NULL);
    cln_slice_add_all(&scan.slice);
    cln_scan_add_filter(&scan, COLUMN, CLN_EQ, cln_bytes(&value, 1), NULL);
    cln_store_scan(store, &scan, &counter.sink, &error);
    g_assert_no_error(error);
    return counter.count;
}

static gboolean has_row(ClnStore *store, const ClnSchema *schema, const char *name, guint32 key)
{
    g_autoptr(GError) error = NULL;
    g_auto(ClnSlice) slice = {0};
    Counter counter = {{ignore_row, .column = count_column}};
    cln_slice_init(&slice, (ClnParent){family_in(schema, name)}, NULL);
    cln_slice_add_all(&slice);
    ClnBytes keys[] = {cln_bytes(&key, sizeof key)};
    cln_store_read(store, &(ClnRead){schema, &slice, keys, 1, CLN_BLOCKING}, &counter.sink, &error);
    g_assert_no_error(error);
    return counter.count > 0;
}

/* The cost of a change */

static guint64 bytes_written_by_this_thread(void)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("/proc/thread-self/io", &text, NULL, NULL));
    return g_ascii_strtoull(strstr(text, "wchar:") + strlen("wchar:"), NULL, 10);
}

static void assert_replaced(const ClnSchema *before, const ClnSchema *after, guint at_most)
{
    g_autoptr(GPtrArray) families = cln_schema_families(before);
    guint replaced = 0;
    for (guint i = 0; i < families->len; i++)
        replaced += !cln_schema_serves(after, families->pdata[i]);
    g_assert_cmpuint(replaced, <=, at_most);
}

static void test_cost(void)
{
    g_auto(Site) site = {0};
    site_init(&site, 2000);
    static const Change changes[] = {{CREATE, "T"},    {TOGGLE_INDEX, "T"}, {TRUNCATE, "T"},
                                     {RETYPE, "T"},    {DROP, "T"},         {TOGGLE_INDEX, "F7"},
                                     {TRUNCATE, "F7"}, {ADD_KEYSPACE, "L"}};
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(ClnSchema) before = cln_schema_ref(site.schema);
        guint64 written = bytes_written_by_this_thread();
        change(&site, changes[i].kind, changes[i].name);
        g_assert_cmpuint(bytes_written_by_this_thread() - written, <, 4096);
        g_assert_cmpstr(site.schema->version, !=, before->version);
        assert_replaced(before, site.schema, 1);
    }

    /* The same file changes nothing, also after a restart. */
    close_store(&site);
    open_store(&site);
    g_autoptr(ClnSchema) before = cln_schema_ref(site.schema);
    guint64 written = bytes_written_by_this_thread();
    declare(&site, 2000);
    g_assert_cmpuint(bytes_written_by_this_thread(), ==, written);
    g_assert_cmpstr(site.schema->version, ==, before->version);
    assert_replaced(before, site.schema, 0);
}

/* The stored catalog */

static void assert_listed_after_restart(Site *site, const char *expected)
{
    close_store(site);
    open_store(site);
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(site->schema);
    g_autoptr(GPtrArray) families = cln_schema_stored_families(site->schema);
    for (guint i = 0; i < keyspaces->len; i++)
        g_string_append_printf(names, "%s ", ((ClnKeyspace *)keyspaces->pdata[i])->name);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        g_string_append_printf(names, cln_schema_serves(site->schema, family) ? "%s " : "(%s) ",
                               family->name);
    }
    g_assert_cmpstr(g_strchomp(names->str), ==, expected);
}

static void test_order(void)
{
    g_auto(Site) site = {0};
    site_init(&site, 2);
    change(&site, ADD_KEYSPACE, "Z");
    change(&site, ADD_KEYSPACE, "B");
    change(&site, CREATE, "Y");
    change(&site, CREATE, "X");
    change(&site, CREATE, "A");
    change(&site, TRUNCATE, "F0");
    change(&site, DROP, "Y");
    assert_listed_after_restart(&site, "K Z B F0 F1 X A");
    g_assert_true(put(site.store, site.schema, "F1", 1, 0, CLN_BLOCKING, NULL));
    change(&site, ADD_KEYSPACE, "C");
    change(&site, CREATE, "B");
    declare(&site, 1);
    assert_listed_after_restart(&site, "K Z B C F0 X A B (F1)");
    declare(&site, 2);
    assert_listed_after_restart(&site, "K Z B C F0 X A B F1");
    g_assert_true(has_row(site.store, site.schema, "F1", 1));
}

/* A change that waits for a write in progress */

typedef struct {
    Site *site;
    GThread *changer;
    GError *error; /* of the change */
} Overlap;

static gpointer run_change(gpointer data)
{
    Overlap *overlap = data;
    cln_store_alter(overlap->site->store, with_change, &(Change){TOGGLE_INDEX, "F0"},
                    &overlap->error);
    return NULL;
}

/* Runs while a row of F0 is locked. */
static gboolean start_change(gpointer data, GError **unused G_GNUC_UNUSED)
{
    Overlap *overlap = data;
    Site *site = overlap->site;
    overlap->changer = g_thread_new("changer", run_change, overlap);
    while (!family_in(site->schema, "F0")->is_fenced)
        g_usleep(100);
    g_autoptr(GError) error = NULL;
    put(site->store, site->schema, "F0", 2, 0, CLN_NONBLOCKING, &error);
    g_assert_error(error, CLN_ERROR, CLN_ERROR_WOULD_BLOCK);
    g_assert_true(put(site->store, site->schema, "F1", 3, 0, CLN_BLOCKING, NULL));
    g_assert_cmpuint(count_rows(site->store, site->schema, "F0", 0), ==, 0);
    return TRUE;
}

static void test_overlap(void)
{
    g_auto(Site) site = {0};
    site_init(&site, 2);
    Overlap overlap = {&site};
    g_auto(ClnWrite) write = {0};
    cln_write_init(&write, site.schema);
    add_put(site.store, &write, "F0", &(guint32){1}, &(guint8){0});
    g_assert_true(
        cln_store_read_modify_write(site.store, &write, NULL, 0, start_change, &overlap, NULL));
    g_autoptr(GError) error = NULL;
    put(site.store, site.schema, "F0", 2, 0, CLN_BLOCKING, &error);
    g_assert_error(error, CLN_ERROR, CLN_ERROR_STALE);
    g_thread_join(overlap.changer);
    g_assert_no_error(overlap.error);

    cln_store_refresh_schema(site.store, &site.schema);
    g_assert_true(cln_embedded_maintain(site.store, CLN_MAINTENANCE_FINISH_TASKS, NULL));
    g_assert_cmpuint(count_rows(site.store, site.schema, "F0", 0), ==, 1);
}

static void test_refused_change(void)
{
    g_auto(Site) site = {0};
    site_init(&site, 0);
    change(&site, CREATE, "T");
    g_assert_true(put(site.store, site.schema, "T", 1, 0, CLN_BLOCKING, NULL));
    g_autoptr(GError) error = NULL;
    cln_store_alter(site.store, with_change, &(Change){RETYPE, "T"}, &error);
    g_assert_error(error, CLN_ERROR, CLN_ERROR_INVALID);
    g_assert_true(put(site.store, site.schema, "T", 2, 0, CLN_BLOCKING, NULL));
}

/* Threads beside repeated changes */

typedef struct {
    Site *site;
    ClnSchema *schema;
    guint32 first_key;
    guint count;                    /* of its writes */
    guint8 values[KEYS_PER_WRITER]; /* as acknowledged; 0 for none */
    GThread *thread;
} Writer;

static void start_writers(Site *site, Writer *writers, GThreadFunc run)
{
    site->is_stopping = FALSE;
    for (guint i = 0; i < WRITERS; i++) {
        writers[i].site = site;
        writers[i].schema = cln_schema_ref(site->schema);
        writers[i].first_key = i * KEYS_PER_WRITER;
        writers[i].thread = g_thread_new("writer", run, &writers[i]);
    }
}

static void stop_writers(Site *site, Writer *writers)
{
    site->is_stopping = TRUE;
    for (guint i = 0; i < WRITERS; i++) {
        g_thread_join(writers[i].thread);
        cln_schema_unref(writers[i].schema);
    }
}

static void change_after_progress(Site *site, ChangeKind kind, const char *name)
{
    for (guint before = site->steps; site->steps < before + WRITERS;)
        g_usleep(100);
    change(site, kind, name);
}

/* It keeps the schema that it began with. */
static gpointer use_other_family(gpointer data)
{
    Writer *writer = data;
    Site *site = writer->site;
    for (; !site->is_stopping; site->steps++) {
        guint32 key = writer->first_key + writer->count++ % 10;
        g_autoptr(GError) error = NULL;
        put(site->store, writer->schema, "F0", key, 1, CLN_BLOCKING, &error);
        g_assert_no_error(error);
        g_assert_true(has_row(site->store, writer->schema, "F0", key));
        g_assert_cmpuint(count_rows(site->store, writer->schema, "F0", 1), >=,
                         MIN(writer->count, 10));
    }
    return NULL;
}

static void test_other_families(void)
{
    g_auto(Site) site = {0};
    site_init(&site, 1);
    change(&site, TOGGLE_INDEX, "F0");
    Writer writers[WRITERS] = {0};
    start_writers(&site, writers, use_other_family);
    static const ChangeKind cycle[] = {CREATE, TOGGLE_INDEX, TRUNCATE, RETYPE, DROP};
    for (gsize i = 0; i < 20 * G_N_ELEMENTS(cycle); i++)
        change_after_progress(&site, cycle[i % G_N_ELEMENTS(cycle)], "T");
    stop_writers(&site, writers);
}

static gpointer write_changed_family(gpointer data)
{
    Writer *writer = data;
    Site *site = writer->site;
    for (; !site->is_stopping; site->steps++) {
        guint slot = writer->count++ % KEYS_PER_WRITER;
        guint8 value = writer->values[slot] % VALUES + 1;
        g_autoptr(GError) error = NULL;
        for (ClnWaitMode mode = CLN_NONBLOCKING;
             !put(site->store, writer->schema, "F0", writer->first_key + slot, value, mode, &error);
             mode = CLN_BLOCKING) {
            if (mode == CLN_BLOCKING || !cln_error_is(error, CLN_ERROR_WOULD_BLOCK)) {
                g_assert_error(error, CLN_ERROR, CLN_ERROR_STALE);
                cln_store_refresh_schema(site->store, &writer->schema);
            }
            g_clear_error(&error);
        }
        writer->values[slot] = value;
    }
    return NULL;
}

static gboolean refuse_findings(gpointer unused G_GNUC_UNUSED, ClnScrubEvent event,
                                const char *line)
{
    if (event == CLN_SCRUB_FINDING)
        g_assert_cmpstr(line, ==, NULL);
    return TRUE;
}

static void test_changed_family(void)
{
    g_auto(Site) site = {0};
    site_init(&site, 1);
    change(&site, TOGGLE_INDEX, "F0");
    Writer writers[WRITERS] = {0};
    for (guint round = 0; round < 20; round++) {
        start_writers(&site, writers, write_changed_family);
        change_after_progress(&site, TOGGLE_INDEX, "F0");
        change_after_progress(&site, TOGGLE_INDEX, "F0");
        g_assert_true(cln_embedded_maintain(site.store, CLN_MAINTENANCE_FINISH_TASKS, NULL));
        stop_writers(&site, writers);

        guint expected[VALUES + 1] = {0};
        for (guint i = 0; i < WRITERS * KEYS_PER_WRITER; i++)
            expected[writers[i % WRITERS].values[i / WRITERS]]++;
        for (guint value = 1; value <= VALUES; value++)
            g_assert_cmpuint(count_rows(site.store, site.schema, "F0", (guint8)value), ==,
                             expected[value]);
    }
    g_autoptr(GError) error = NULL;
    cln_scrub_directory(&(ClnEmbeddedOptions){site.dir}, &(ClnScrubRequest){FALSE, refuse_findings},
                        &error);
    g_assert_no_error(error);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/schema-changes/cost", test_cost);
    g_test_add_func("/schema-changes/order", test_order);
    g_test_add_func("/schema-changes/overlap", test_overlap);
    g_test_add_func("/schema-changes/refused", test_refused_change);
    g_test_add_func("/schema-changes/other-families", test_other_families);
    g_test_add_func("/schema-changes/changed-family", test_changed_family);
    return g_test_run();
}
