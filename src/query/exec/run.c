#include "query/exec/run.h"

#include "base/error.h"

void cln_cql_run_begin(ClnCqlRun *run)
{
    run->start = run->out->bytes.len;
    run->end = run->start + cln_service_reply_limit(run->service);
}

void cln_cql_run_clear(ClnCqlRun *run)
{
    cln_arena_clear(&run->arena);
    run->new_keyspace = NULL;
    run->family = NULL;
    run->has_timestamp = FALSE;
    run->written = 0;
    run->list_edits = (ClnCqlList){0};
}

gint64 cln_cql_run_timestamp(ClnCqlRun *run)
{
    if (!run->has_timestamp)
        run->timestamp = run->options.has_timestamp ? run->options.timestamp
                                                    : cln_store_timestamp(run->service->store);
    run->has_timestamp = TRUE;
    return run->timestamp;
}

gboolean cln_cql_run_check_may_block(const ClnCqlRun *run, GError **error)
{
    return run->mode == CLN_BLOCKING || cln_fail(error, CLN_ERROR_WOULD_BLOCK, "a slow statement");
}

gboolean cln_cql_run_check_text(const ClnCqlRun *run, ClnBytes text, GError **error)
{
    enum {
        LONGEST_QUICK_TEXT = 32 * 1024,
    };
    return text.len <= LONGEST_QUICK_TEXT || cln_cql_run_check_may_block(run, error);
}

gboolean cln_cql_make_room(ClnCqlRun *run, gsize size, GError **error)
{
    return cln_service_make_room(run->service, run->login->connection, run->out, run->start, size,
                                 run->family, error);
}

gsize cln_cql_specs_size(ClnColumnSpecs columns)
{
    gsize size = 0;
    for (guint i = 0; columns.specs && i < columns.count; i++)
        size += strlen(columns.specs[i].name) + strlen(columns.specs[i].type->class_name);
    return size;
}

gboolean cln_cql_begin_rows(ClnCqlRun *run, ClnColumnSpecs columns, gboolean with_specs,
                            GError **error)
{
    ClnBuffer *out = &run->out->bytes;
    if (!with_specs)
        columns.specs = NULL;
    out->len = run->start;
    if (!cln_cql_make_room(run, cln_cql_specs_size(columns), error))
        return FALSE;
    cln_native_int(out, CLN_RESULT_ROWS);
    run->metadata_at = out->len;
    cln_response_write_metadata(&(ClnRowsMetadata){columns}, run->version, out);
    run->count_at = out->len;
    cln_native_int(out, 0);
    return TRUE;
}

void cln_cql_end_rows(ClnCqlRun *run, guint count, ClnBytes paging_state)
{
    ClnBuffer *out = &run->out->bytes;
    cln_put_be(out->data + run->count_at, count, 4);
    if (paging_state.data)
        cln_response_add_paging_state(out, run->metadata_at, paging_state);
}
