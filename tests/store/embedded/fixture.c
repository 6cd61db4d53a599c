#include "fixture.h"

#include <glib/gstdio.h>
#include <stdatomic.h>

#include "engine.h"
#include "files.h"
#include "pool.h"
#include "store/embedded/schema/undrop.h"
#include "store/embedded/scrub.h"

#define KEYSPACE "Tests"

static _Atomic gint64 seconds_now = 1700000000;

gint64 clock_now(void)
{
    return seconds_now;
}

void clock_advance(gint64 seconds)
{
    seconds_now += seconds;
}

static gint64 read_clock(void)
{
    return seconds_now * G_USEC_PER_SEC;
}

/* Schemas */

const ClnType *type_named(const char *name)
{
    g_autoptr(GError) error = NULL;
    const ClnType *type = cln_type_find(name, NULL, &error);
    g_assert_no_error(error);
    return type;
}

ClnFamily *family_new(const char *name)
{
    return cln_family_new(KEYSPACE, name);
}

const ClnFamily *family_in(const ClnSchema *schema, const char *name)
{
    return cln_schema_find_family(schema, KEYSPACE, name);
}

static void alter(Fixture *fixture, ClnAlterFunc change, const void *data)
{
    g_autoptr(GError) error = NULL;
    cln_store_alter(fixture->store, change, (gpointer)data, &error);
    g_assert_no_error(error);
    cln_store_refresh_schema(fixture->store, &fixture->schema);
}

static ClnSchema *with_keyspace(const ClnSchema *current, gpointer partitioner, GError **error)
{
    ClnSchema *schema = cln_schema_copy(current);
    schema->partitioner = cln_partitioner_find(partitioner, error);
    cln_schema_add_keyspace(schema, KEYSPACE, error);
    return schema;
}

static ClnSchema *with_family(const ClnSchema *current, gpointer family, GError **error)
{
    if (!cln_family_check(family, error))
        return NULL;
    ClnSchema *schema = cln_schema_copy(current);
    cln_schema_put_family(schema, family);
    return schema;
}

static ClnSchema *without_family(const ClnSchema *current, gpointer name,
                                 GError **error G_GNUC_UNUSED)
{
    ClnSchema *schema = cln_schema_copy(current);
    cln_schema_remove_family(schema, family_in(schema, name));
    return schema;
}

void fixture_put_family(Fixture *fixture, ClnFamily *family)
{
    alter(fixture, with_family, family);
}

void fixture_drop_family(Fixture *fixture, const char *name)
{
    alter(fixture, without_family, name);
}

void fixture_truncate(Fixture *fixture, const char *name)
{
    ClnFamily *family = cln_family_copy(family_in(fixture->schema, name));
    cln_family_clear_ids(family);
    fixture_put_family(fixture, family);
}

void fixture_undrop(Fixture *fixture, const char *name)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *request = json_pack("{s:s+, s:b}", "name", KEYSPACE ".", name, "replace", TRUE);
    json_decref(cln_embedded_undrop(cln_embedded_of(fixture->store), request, &error));
    g_assert_no_error(error);
    cln_store_refresh_schema(fixture->store, &fixture->schema);
}

void fixture_toggle_index(Fixture *fixture, const char *name, ClnBytes column)
{
    ClnFamily *family = cln_family_copy(family_in(fixture->schema, name));
    ClnColumnDef *definition = cln_family_column(family, column);
    g_autofree char *index_name = g_uuid_string_random();
    if (definition->index_name)
        g_clear_pointer(&definition->index_name, g_free);
    else
        cln_family_index_column(family, definition, g_strdelimit(index_name, "-", '_'));
    definition->index_id = 0;
    fixture_put_family(fixture, family);
}

/* The store */

Attempts fixture_attempts(const Fixture *fixture, FaultScope scope)
{
    if (!fixture->fault_odds || !one_in(fixture->fault_odds))
        return (Attempts){FAULTS_NONE};
    return (Attempts){scope, one_in(2)};
}

gboolean fixture_try_open(Fixture *fixture, GError **error)
{
    ClnEmbeddedOptions options = {.data_dir = fixture->dir,
                                  .memory_mb = fixture->memory_mb,
                                  .sync_period_ms = 10000,
                                  .keep_dropped_seconds = fixture->keep_dropped_seconds,
                                  .backup = {fixture->backup_dir, G_MAXINT32},
                                  .clock = read_clock,
                                  .tuning = fixture->tuning};
    fixture->store = cln_embedded_open(&options, error);
    if (fixture->store)
        cln_store_refresh_schema(fixture->store, &fixture->schema);
    return fixture->store != NULL;
}

gboolean fixture_try_close(Fixture *fixture, GError **error)
{
    g_clear_pointer(&fixture->schema, cln_schema_unref);
    return cln_store_close(g_steal_pointer(&fixture->store), error);
}

static void open_store(Fixture *fixture)
{
    if (fixture->tuned_for) {
        fixture->tuning = random_tuning(fixture->tuned_for);
        TRACE("open with a cache of %zu bytes, %s%s", fixture->tuning.cache_bytes,
              fixture->tuning.always_cache_only ? "cache-only reads, " : "",
              fixture->tuning.rocksdb_options);
    }
    g_autoptr(GError) error = NULL;
    fixture_try_open(fixture, &error);
    g_assert_no_error(error);
}

static void close_store(Fixture *fixture)
{
    g_autoptr(GError) error = NULL;
    fixture_try_close(fixture, &error);
    g_assert_no_error(error);
}

void fixture_open(Fixture *fixture, const char *partitioner, guint memory_mb)
{
    g_autoptr(GError) error = NULL;
    *fixture = (Fixture){g_dir_make_tmp("colonnade-store-XXXXXX", &error), memory_mb};
    g_assert_no_error(error);
    open_store(fixture);
    alter(fixture, with_keyspace, partitioner);
}

void fixture_restart(Fixture *fixture)
{
    close_store(fixture);
    open_store(fixture);
}

void fixture_starve_cache(Fixture *fixture)
{
    fixture->tuning.cache_bytes = 48 * 1024;
    fixture_restart(fixture);
}

void fixture_stress(Fixture *fixture, gsize data_bytes)
{
    fixture->tuned_for = data_bytes;
    fixture->fault_odds = 16;
    fixture_restart(fixture);
}

void fixture_kill(Fixture *fixture)
{
    g_autofree char *remains = g_strconcat(fixture->dir, "-remains", NULL);
    files_copy(fixture->dir, remains);
    fixture_try_close(fixture, NULL);
    files_remove(fixture->dir);
    g_assert_no_errno(g_rename(remains, fixture->dir));
}

void fixture_clear(Fixture *fixture)
{
    close_store(fixture);
    files_remove(fixture->dir);
    if (fixture->backup_dir)
        files_remove(fixture->backup_dir);
    g_free(fixture->backup_dir);
    g_free(fixture->dir);
}

void fixture_maintain(const Fixture *fixture, ClnMaintenanceKind what)
{
    /* Only maintenance tasks read on this thread; flushes and compactions use RocksDB's. */
    for (Attempts attempts = what == CLN_MAINTENANCE_FINISH_TASKS
                                 ? fixture_attempts(fixture, FAULTS_HERE)
                                 : (Attempts){FAULTS_NONE};
         attempts_next(&attempts);) {
        g_autoptr(GError) error = NULL;
        cln_embedded_maintain(fixture->store, what, &error);
        attempts_succeeded(&attempts, error);
    }
}

static gboolean keep_finding(gpointer findings, ClnScrubEvent event, const char *line)
{
    if (event == CLN_SCRUB_FINDING || event == CLN_SCRUB_WARNING)
        g_string_append_printf(findings, "%s\n", line);
    return TRUE;
}

char *fixture_scrub(const Fixture *fixture, gboolean repairs, GError **error)
{
    GString *findings = g_string_new(NULL);
    cln_scrub_directory(&(ClnEmbeddedOptions){fixture->dir, .clock = read_clock},
                        &(ClnScrubRequest){repairs, keep_finding, findings}, error);
    return g_string_free(findings, FALSE);
}

void fixture_check_sound(const Fixture *fixture)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *findings = fixture_scrub(fixture, FALSE, &error);
    g_assert_cmpstr(findings, ==, "");
    g_assert_no_error(error);
}

const char *disruption_name(Disruption disruption)
{
    static const char *const names[DISRUPTIONS] = {"flush",      "finish-tasks", "reclaim",
                                                   "compaction", "restart",      "crash"};
    return names[disruption];
}

void fixture_disrupt(Fixture *fixture, Disruption disruption)
{
    if (disruption == DISRUPT_CRASH) {
        fixture_kill(fixture);
        open_store(fixture);
    } else if (disruption == DISRUPT_RESTART) {
        fixture_restart(fixture);
    } else {
        fixture_maintain(fixture, (ClnMaintenanceKind)disruption);
    }
    files_drop_page_cache(fixture->dir);
}

static void retry_blocking(ClnStore *store, ClnWrite *write, ClnWaitMode mode)
{
    if (mode == CLN_NONBLOCKING && cln_error_is(write->error, CLN_ERROR_WOULD_BLOCK)) {
        g_clear_error(&write->error);
        cln_store_write_and_wait(store, &write, 1, CLN_BLOCKING);
    }
}

void store_try_write(ClnStore *store, ClnWrite *write, ClnWaitMode mode)
{
    cln_store_write_and_wait(store, &write, 1, mode);
    retry_blocking(store, write, mode);
}

gboolean store_write(ClnStore *store, ClnWrite *write, ClnWaitMode mode)
{
    cln_store_write_and_wait(store, &write, 1, mode);
    return store_finish_write(store, write, mode);
}

gboolean store_finish_write(ClnStore *store, ClnWrite *write, ClnWaitMode mode)
{
    retry_blocking(store, write, mode);
    if (cln_error_is(write->error, CLN_ERROR_STALE))
        return FALSE;
    g_assert_no_error(write->error);
    return TRUE;
}
