/* The workloads' calls as prepared statements, with the options that a driver sends by default. */
#include "tools/bench/cql.h"
#include "tools/bench/error.h"

enum {
    PAGE_SIZE_OF_DRIVERS = 5000,
    MAX_KEY_PARTS = 3,
};

/* Whether the call's columns together make one CQL row. Otherwise each of them is a CQL row. */
static gboolean is_one_row(const ClnBenchCall *call)
{
    return cln_bench_families[call->family].columns == CLN_BENCH_LABELS;
}

/* Requests */

static void bind_value(ClnBoundValues *bound, ClnBytes value, ClnArena *arena)
{
    bound->values[bound->count++] = cln_arena_copy(arena, value);
}

/* Binds the key and any super column, and leaves room for the rest of the key and @more values. */
static ClnBoundValues bind_parent(const ClnBenchCall *call, guint more, ClnArena *arena)
{
    ClnBenchNameType supers = cln_bench_families[call->family].supers;
    ClnBoundValues bound = {cln_arena_new(arena, ClnBytes, MAX_KEY_PARTS + more)};
    ClnBenchScratch scratch;
    bind_value(&bound, cln_bench_key(call->row, &scratch), arena);
    if (supers && call->verb != CLN_BENCH_SLICE_SUPERS)
        bind_value(&bound, cln_bench_name(supers, call->supers.first, &scratch), arena);
    return bound;
}

/* Binds the values of the one CQL row that holds @columns. */
static ClnBoundValues bind_write(const ClnBenchCall *call, ClnBenchRange columns, ClnArena *arena)
{
    ClnBoundValues bound = bind_parent(call, columns.count, arena);
    ClnBenchScratch scratch;
    if (!is_one_row(call))
        bind_value(
            &bound,
            cln_bench_name(cln_bench_families[call->family].columns, columns.first, &scratch),
            arena);
    for (guint i = 0; call->verb == CLN_BENCH_PUT && i < columns.count; i++)
        bind_value(
            &bound,
            cln_bench_value(call, call->supers.first, columns.first + i, call->timestamp, &scratch),
            arena);
    return bound;
}

static ClnBoundValues bind_read(const ClnBenchCall *call, ClnArena *arena)
{
    const ClnBenchFamily *family = &cln_bench_families[call->family];
    ClnBoundValues bound = bind_parent(call, 1, arena);
    ClnBenchScratch scratch;
    if (call->has_start)
        bind_value(&bound, cln_bench_name(family->columns, call->columns.first, &scratch), arena);
    if (family->supers || !is_one_row(call)) {
        cln_put_be(scratch.bytes, call->limit, sizeof(gint32));
        bind_value(&bound, cln_bytes(scratch.bytes, sizeof(gint32)), arena);
    }
    return bound;
}

static ClnBytes id_for(const ClnBenchSession *session, const ClnBenchCall *call)
{
    ClnBenchStatement statement = cln_bench_is_read(call)       ? CLN_BENCH_SELECT_ROWS
                                  : call->verb == CLN_BENCH_PUT ? CLN_BENCH_INSERT_ROW
                                                                : CLN_BENCH_DELETE_ROW;
    const ClnBenchStatementId *id = &((const ClnBenchCql *)session)->ids[call->family][statement];
    g_assert(id->len);
    return cln_bytes(id->bytes, id->len);
}

static void put_batch(ClnBenchSession *session, const ClnBenchCall *call, ClnArena *arena)
{
    guint count = call->columns.count;
    const ClnBatchRequest batch = {CLN_BATCH_UNLOGGED, cln_arena_new(arena, ClnBatchMember, count),
                                   count};
    for (guint i = 0; i < count; i++) {
        batch.members[i].id = id_for(session, call);
        batch.members[i].bound =
            bind_write(call, (ClnBenchRange){call->columns.first + i, 1}, arena);
    }
    const ClnQueryOptions options = {CLN_LEVEL_ONE, .has_timestamp = TRUE,
                                     .timestamp = call->timestamp};
    cln_request_write_batch(&batch, &options, cln_bench_cql_begin(session, CLN_OP_BATCH, "BATCH"));
}

static void put_execute(ClnBenchSession *session, const ClnBenchCall *call, ClnArena *arena)
{
    gboolean is_read = cln_bench_is_read(call);
    const ClnQueryOptions options = {
        CLN_LEVEL_ONE,
        .bound = is_read ? bind_read(call, arena) : bind_write(call, call->columns, arena),
        .skips_metadata = is_read,
        .page_size = PAGE_SIZE_OF_DRIVERS,
        .has_timestamp = TRUE,
        .timestamp = call->timestamp,
    };
    ClnBuffer *out = cln_bench_cql_begin(session, CLN_OP_EXECUTE, "EXECUTE");
    cln_native_string(out, id_for(session, call));
    cln_request_write_options(&options, out);
}

gboolean cln_bench_cql_send(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    g_auto(ClnArena) arena = {0};
    if (cln_bench_is_read(call) || is_one_row(call) || call->columns.count == 1)
        put_execute(session, call, &arena);
    else
        put_batch(session, call, &arena);
    return cln_bench_cql_end(session, error);
}

/* Replies */

static gboolean check_column(ClnUnpacker *in, const ClnBenchCall *call, guint super_index,
                             guint index, GError **error)
{
    ClnBenchScratch scratch;
    ClnColumn column;
    column.name = is_one_row(call)
                      ? cln_bench_name(CLN_BENCH_LABELS, call->columns.first + index, &scratch)
                      : cln_native_take_bytes(in);
    column.value = cln_native_take_bytes(in);
    ClnBytes timestamp = cln_native_take_bytes(in);
    if (timestamp.len != sizeof(gint64))
        return cln_bench_fail(error, CLN_BENCH_WRONG, "column %u has no timestamp", index + 1);
    column.timestamp = (gint64)cln_load_be(timestamp.data, timestamp.len);
    return cln_bench_check_column(call, super_index, index, &column, error);
}

static gboolean check_shape(ClnUnpacker *in, const ClnBenchCall *call, GError **error)
{
    g_auto(ClnArena) arena = {0};
    ClnRowsMetadata metadata = cln_response_take_metadata(in, &arena);
    guint rows = (guint)cln_native_take_int(in);
    if (metadata.paging_state.data)
        return cln_bench_fail(error, CLN_BENCH_WRONG, "it takes more than one page");

    /* Each value comes with its timestamp, and after its row's name if that has one. */
    gboolean has_supers = call->verb == CLN_BENCH_SLICE_SUPERS;
    guint width = is_one_row(call) ? has_supers + 2 * call->columns.count : 3;
    guint length = has_supers ? call->supers.count : is_one_row(call) ? 1 : call->columns.count;
    return cln_bench_check_count(metadata.columns.count, width, "selected columns", error) &&
           cln_bench_check_count(rows, length, "rows", error);
}

static gboolean check_rows(ClnUnpacker *in, const ClnBenchCall *call, GError **error)
{
    if (!check_shape(in, call, error))
        return FALSE;
    gboolean has_supers = call->verb == CLN_BENCH_SLICE_SUPERS;
    for (guint super = 0; super < (has_supers ? call->supers.count : 1); super++) {
        if (has_supers && !cln_bench_check_super(call, super, cln_native_take_bytes(in), error))
            return FALSE;
        for (guint index = 0; index < call->columns.count; index++) {
            if (!check_column(in, call, super, index, error))
                return FALSE;
        }
    }
    return !in->rest.len || cln_bench_fail(error, CLN_BENCH_WRONG, "bytes follow the last row");
}

gboolean cln_bench_cql_receive(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    ClnBenchReply reply;
    if (!cln_bench_cql_reply(session, &reply, error))
        return FALSE;
    if (!cln_bench_is_read(call))
        return cln_bench_cql_expect(session, &reply, CLN_RESULT_VOID, error);
    g_autoptr(GError) wrong = NULL;
    ClnBenchScratch scratch;
    return cln_bench_cql_expect(session, &reply, CLN_RESULT_ROWS, error) &&
           (check_rows(&reply.body, call, &wrong) ||
            cln_bench_fail(error, CLN_BENCH_WRONG, "a wrong result for key %s in %s: %s",
                           CLN_QUOTE(cln_bench_key(call->row, &scratch)),
                           cln_bench_tables[call->family].name, wrong->message));
}
