#include "tools/migrate/source/scan.h"

#include "tools/migrate/remote/query.h"
#include "tools/migrate/remote/slices.h"

enum {
    PAGES_BEFORE_SPLITS = 16, /* describe_splits costs more than reading a small family */
    ROWS_PER_SPLIT = 4096,
    TARGET_REPLY_SIZE = 512 * 1024,
    MIN_PAGE_COUNT = 2, /* a page repeats the last item of the page before it */
    INITIAL_PAGE_COUNT = 32,
    MAX_ROWS = 2048,
    MAX_ENTRIES_PER_ROW = 1024, /* in a page of rows */
    MAX_ENTRIES_PER_SLICE = 16384,
};

typedef struct {
    ClnRemoteConnection *connection;
    const ClnMoveFamily *family;
    ClnMovePipeline *pipeline;
    guint rows, per_row, per_slice; /* the current page sizes */
    ClnEntries entries;
    ClnBuffer key; /* of the last row that was read */

    /* For the progress estimate under an order-preserving partitioner. */
    guint pages, splits_passed;
    GPtrArray *splits; /* of GBytes: tokens that are about ROWS_PER_SPLIT rows apart */
} FamilyScan;

static void scan_clear(FamilyScan *scan)
{
    g_clear_pointer(&scan->splits, g_ptr_array_unref);
    cln_entries_clear(&scan->entries);
    cln_buffer_clear(&scan->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FamilyScan, scan_clear)

/* The progress estimate: what fraction of a family lies before a key */

/* Asks the server for split points. The list stays empty if it cannot give any. */
static void read_splits(FamilyScan *scan)
{
    const ClnRemote *remote = scan->connection->remote;
    const ClnThriftRequest request = {CLN_METHOD_DESCRIBE_SPLITS, scan->family->keyspace,
                                      scan->family->name, .row_count = ROWS_PER_SPLIT};
    ClnValue result;
    ClnItems texts;
    scan->splits = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (!cln_remote_try(scan->connection, request, &result, NULL) ||
        !cln_value_list(result, CLN_T_STRING, "", &texts, NULL))
        return;
    while (texts.left--) {
        g_auto(ClnBuffer) token = {0};
        if (cln_partitioner_parse(remote->partitioner, cln_items_take_bytes(&texts), &token,
                                  NULL) &&
            token.len)
            g_ptr_array_add(scan->splits, g_bytes_new(token.data, token.len));
    }
}

/* Returns the fraction of the family that lies before @key, or a negative number if that is not
 * known. Keys must come in the partitioner's order. Hashed tokens are spread evenly, so the token
 * itself gives the answer. For an order-preserving partitioner, the server is asked for splits. */
static double estimate_progress(FamilyScan *scan, ClnBytes key)
{
    const ClnPartitioner *partitioner = scan->connection->remote->partitioner;
    g_auto(ClnBuffer) token = {0};
    if (!partitioner)
        return -1;
    partitioner->token_of(key, &token);
    if (partitioner->token_size) /* an MD5 token is never negative, so it spans half the range */
        return (double)cln_load_be(token.data, 4) /
               (partitioner == cln_partitioner_default() ? 0x1p31 : 0x1p32);
    if (++scan->pages == PAGES_BEFORE_SPLITS)
        read_splits(scan);
    if (!scan->splits || !scan->splits->len)
        return -1;
    g_autoptr(GBytes) here = g_bytes_new_static(token.data, token.len);
    while (scan->splits_passed < scan->splits->len &&
           g_bytes_compare(scan->splits->pdata[scan->splits_passed], here) < 0)
        scan->splits_passed++;
    return (double)scan->splits_passed / (scan->splits->len + 1);
}

/* The size of a page */

static void resize_page(guint *count, gsize reply_size, guint limit)
{
    gsize fitting = (gsize)*count * TARGET_REPLY_SIZE / reply_size;
    *count = (guint)CLAMP(fitting, MIN_PAGE_COUNT, MIN(2 * *count, limit));
}

static gboolean shrink(guint *count, guint minimum)
{
    guint before = *count;
    *count = MAX(before / 4, MIN(minimum, before));
    return *count < before;
}

/* A timeout may also mean that the page was too large. */
static gboolean needs_smaller_page(const FamilyScan *scan, const GError *error)
{
    return scan->connection->is_too_large || cln_error_is(error, CLN_ERROR_TIMED_OUT);
}

/* Whether the names of super columns can be listed without their contents, through CQL. Only
 * Colonnade can do that. Cassandra holds each super column in memory whole anyway. */
static gboolean can_list_supers(const FamilyScan *scan)
{
    const ClnRemote *remote = scan->connection->remote;
    return scan->family->is_super && remote->is_colonnade &&
           cln_json_count(scan->family->def, "cql_key") == 1 &&
           cln_json_count(scan->family->def, "cql_clustering") >= 2;
}

static gboolean fail_at(const FamilyScan *scan, const ClnMoveColumn *parent, GError **cause,
                        GError **error)
{
    g_autofree char *path = cln_move_column_describe(scan->family, parent);
    g_prefix_error(cause, "could not read on from %s: ", path);
    return cln_remote_propagate(cause, error);
}

/* Pushes the entries that were last read, except the one named @seen, which an earlier page had. */
static gboolean push_entries(FamilyScan *scan, gboolean is_in_super, ClnBytes seen, GError **error)
{
    for (guint i = 0; i < scan->entries.data->len; i++) {
        const ClnMoveColumn *column = &g_array_index(scan->entries.data, ClnMoveColumn, i);
        if (!(seen.data &&
              cln_bytes_equal(is_in_super ? column->name : cln_move_column_entry(column), seen)) &&
            !cln_pipeline_push(scan->pipeline, scan->family, column, error))
            return FALSE;
    }
    return TRUE;
}

/* Within a row */

static gboolean read_slice(FamilyScan *scan, const ClnMoveColumn *parent, ClnBytes start,
                           GError **error)
{
    ClnRemoteConnection *connection = scan->connection;
    GError *cause = NULL;
    ClnValue result;
    for (guint failures = 0;;) {
        const ClnSlicePredicate range = {.start = start, .count = (gint32)scan->per_slice};
        ClnThriftRequest request = cln_slice_request(scan->family, parent, range);
        request.allows_large_reply =
            scan->per_slice == MIN_PAGE_COUNT && (parent->super.data || !can_list_supers(scan));
        if (cln_remote_try(connection, request, &result, &cause))
            break;
        if (needs_smaller_page(scan, cause) && shrink(&scan->per_slice, MIN_PAGE_COUNT) &&
            connection->is_too_large)
            g_clear_error(&cause);
        else if (!cln_remote_back_off(connection->remote, &failures, &cause))
            return fail_at(scan, parent, &cause, error);
    }
    if (!cln_entries_read(&scan->entries, &result, scan->family, parent, error))
        return FALSE;
    if (scan->entries.count == scan->per_slice)
        resize_page(&scan->per_slice, connection->client.reply.len, MAX_ENTRIES_PER_SLICE);
    return TRUE;
}

/* Reads the rest of the row from @start on, in one reply. The releases that need this (see
 * cln_slices_may_be_short) hold each row in memory to compact it, so the row is known to fit. */
static gboolean read_rest_of_row(FamilyScan *scan, const ClnMoveColumn *parent, ClnBytes start,
                                 GError **error)
{
    GError *cause = NULL;
    ClnValue result;
    const ClnSlicePredicate rest = {.start = start, .count = G_MAXINT32};
    ClnThriftRequest request = cln_slice_request(scan->family, parent, rest);
    request.allows_large_reply = TRUE;
    return cln_remote_call(scan->connection, request, &result, &cause)
               ? cln_entries_read(&scan->entries, &result, scan->family, parent, error)
               : fail_at(scan, parent, &cause, error);
}

/* Replaces @name by the name of the first super column from @name on, or after @name if @is_seen.
 * Empties @name if there is none. */
static gboolean find_super(FamilyScan *scan, ClnBytes key, ClnBuffer *name, gboolean is_seen,
                           GError **error)
{
    const ClnMoveFamily *family = scan->family;
    g_auto(ClnArena) arena = {0};
    const char *column = cln_query_key_name(&arena, family, FALSE, 0);
    g_autofree char *type = cln_def_type(family->def, "comparator_type");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "SELECT %s FROM %s WHERE %s = ?", column, cln_query_table(&arena, family),
                    cln_query_key_name(&arena, family, TRUE, 0));
    if (name->len)
        g_string_append_printf(text, " AND %s %s%s ?", column,
                               g_str_has_prefix(type, "ReversedType") ? "<" : ">",
                               is_seen ? "" : "=");
    g_string_append(text, " LIMIT 1");
    const ClnBytes values[] = {key, cln_buffer_bytes(name)};
    g_autoptr(GArray) rows =
        cln_remote_query(scan->connection, text->str, values, name->len ? 2 : 1, 1, error);
    cln_buffer_set(name, rows && rows->len ? g_array_index(rows, ClnBytes, 0) : CLN_EMPTY);
    return rows != NULL;
}

/* Pushes the columns of the row or super column @parent, starting at @from, or after it if
 * @is_seen. A short slice does not mean the end, because tombstones can cut Cassandra's slices
 * short. A super column that is too large for one reply is read in pages, by recursion. */
static gboolean scan_row(FamilyScan *scan, const ClnMoveColumn *parent, ClnBytes from,
                         gboolean is_seen, GError **error)
{
    g_auto(ClnBuffer) start = {0};
    for (cln_buffer_set(&start, from);; is_seen = TRUE) {
        g_autoptr(GError) cause = NULL;
        if (read_slice(scan, parent, cln_buffer_bytes(&start), &cause)) {
            ClnBytes last = scan->entries.last,
                     seen = is_seen ? cln_buffer_bytes(&start) : CLN_ABSENT;
            if (!push_entries(scan, parent->super.data != NULL, seen, error))
                return FALSE;
            if (!last.data || (seen.data && cln_bytes_equal(last, seen)))
                return !cln_slices_may_be_short(scan->connection->remote, scan->family) ||
                       (read_rest_of_row(scan, parent, cln_buffer_bytes(&start), error) &&
                        push_entries(scan, FALSE, seen, error));
            cln_buffer_set(&start, last);
            continue;
        }
        if (!scan->connection->is_too_large || parent->super.data || !can_list_supers(scan))
            return cln_remote_propagate(&cause, error);
        if (!find_super(scan, parent->key, &start, is_seen, error))
            return FALSE;
        if (!start.len)
            return TRUE;
        if (!scan_row(scan, &(ClnMoveColumn){parent->key, cln_buffer_bytes(&start)}, CLN_EMPTY,
                      FALSE, error))
            return FALSE;
        scan->per_slice = MIN_PAGE_COUNT;
    }
}

/* Across rows */

static ClnThriftRequest request_rows(const ClnMoveFamily *family, ClnBytes start, guint rows,
                                     guint per_row)
{
    return (ClnThriftRequest){
        CLN_METHOD_GET_RANGE_SLICES,        family->keyspace, family->name,
        .predicate.count = (gint32)per_row, .start = start,   .row_count = (gint32)rows};
}

/* Only Colonnade can list rows without any of their columns. */
static guint min_entries_per_row(const ClnRemote *remote)
{
    return remote->is_colonnade ? 0 : 1;
}

static gboolean read_rows(FamilyScan *scan, ClnValue *result, GError **error)
{
    ClnRemoteConnection *connection = scan->connection;
    guint min_per_row = min_entries_per_row(connection->remote);
    GError *cause = NULL;
    for (guint failures = 0;;) {
        ClnThriftRequest request =
            request_rows(scan->family, cln_buffer_bytes(&scan->key), scan->rows, scan->per_row);
        request.allows_large_reply = scan->rows == MIN_PAGE_COUNT && scan->per_row == min_per_row;
        if (cln_remote_try(connection, request, result, &cause))
            return TRUE;
        if (needs_smaller_page(scan, cause) &&
            (shrink(&scan->rows, MIN_PAGE_COUNT) || shrink(&scan->per_row, min_per_row)) &&
            connection->is_too_large)
            g_clear_error(&cause);
        else if (!cln_remote_back_off(connection->remote, &failures, &cause))
            return fail_at(
                scan, &(ClnMoveColumn){scan->key.len ? cln_buffer_bytes(&scan->key) : CLN_ABSENT},
                &cause, error);
    }
}

/* Reads the next page of rows. A deleted row has no columns, but its key still starts the next
 * page. */
static gboolean scan_page(FamilyScan *scan, gboolean *has_ended, GError **error)
{
    ClnValue result = NULL;
    ClnItems rows;
    if (!read_rows(scan, &result, error) ||
        !cln_value_list(result, CLN_T_STRUCT, "rows", &rows, error))
        return FALSE;
    /* Take the reply from the connection, since wide rows need more calls while it is in use. */
    g_auto(ClnBuffer) reply = scan->connection->client.reply;
    scan->connection->client.reply = (ClnBuffer){0};
    ClnBytes last = CLN_ABSENT;
    guint count = rows.left, wide = 0;
    while (rows.left--) {
        ClnMoveColumn parent = {0};
        ClnValue slice;
        if (!cln_thrift_read_key_slice(&rows.at, &parent.key, &slice, error))
            return FALSE;
        if (cln_bytes_equal(parent.key, cln_buffer_bytes(&scan->key)))
            continue;
        last = parent.key;
        if (!cln_entries_read(&scan->entries, &slice, scan->family, &parent, error) ||
            !push_entries(scan, FALSE, CLN_ABSENT, error))
            return FALSE;
        if (scan->entries.count >= scan->per_row)
            wide++;
        else if (!cln_slices_may_be_short(scan->connection->remote, scan->family))
            continue;
        if (!scan_row(scan, &parent, scan->entries.last, scan->entries.count > 0, error))
            return FALSE;
    }
    *has_ended = !last.data;
    if (*has_ended)
        return TRUE;
    cln_buffer_set(&scan->key, last);
    cln_pipeline_set_fraction(scan->pipeline, estimate_progress(scan, last));
    if (wide > count / 4 && reply.len < 2 * (gsize)TARGET_REPLY_SIZE)
        scan->per_row = CLAMP(2 * scan->per_row, 1, MAX_ENTRIES_PER_ROW);
    resize_page(&scan->rows, reply.len, MAX_ROWS);
    return TRUE;
}

/* A server that returns rows out of order could make the scan loop for ever. To detect a cycle, the
 * last key of each page is compared with the one saved at page 1, 2, 4, 8 and so on (Brent's
 * algorithm). */
static gboolean scan_rows(FamilyScan *scan, GError **error)
{
    g_auto(ClnBuffer) earlier = {0};
    gboolean has_ended = FALSE;
    for (guint64 page = 1; scan_page(scan, &has_ended, error); page++) {
        if (has_ended)
            return TRUE;
        ClnBytes key = cln_buffer_bytes(&scan->key);
        if (cln_bytes_equal(key, cln_buffer_bytes(&earlier)))
            return cln_fail(error, CLN_ERROR_MALFORMED,
                            "%s gives the rows of %s out of order: %s has come again",
                            scan->connection->remote->name, scan->family->full_name,
                            CLN_QUOTE(key));
        if (!(page & (page - 1)))
            cln_buffer_set(&earlier, key);
    }
    return FALSE;
}

gboolean cln_move_scan(ClnRemote *remote, const ClnMoveSchema *schema, guint index,
                       const ClnMovePosition *start, ClnMovePipeline *pipeline, GError **error)
{
    const ClnMoveFamily *family = schema->families->pdata[index];
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(remote);
    g_auto(FamilyScan) scan = {
        connection, family, pipeline, INITIAL_PAGE_COUNT, INITIAL_PAGE_COUNT, INITIAL_PAGE_COUNT};
    g_autofree char *title =
        g_strdup_printf("%s (%u of %u)", family->full_name, index + 1, schema->families->len);
    if (start)
        cln_buffer_set(&scan.key, start->key);
    return cln_pipeline_begin(pipeline, title, error) &&
           (!start || scan_row(&scan, &(ClnMoveColumn){start->key}, start->entry, FALSE, error)) &&
           scan_rows(&scan, error);
}

gboolean cln_move_probe(ClnRemote *remote, const ClnMoveFamily *family, gboolean *has_rows,
                        GError **error)
{
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(remote);
    g_autoptr(GError) cause = NULL;
    ClnValue result;
    ClnItems rows = {.left = 1};
    const ClnThriftRequest request =
        request_rows(family, CLN_EMPTY, 1, min_entries_per_row(remote));
    if (cln_remote_try(connection, request, &result, &cause))
        cln_value_list(result, CLN_T_STRUCT, "rows", &rows, &cause);
    *has_rows = rows.left > 0;
    if (!cause || connection->is_too_large || cln_remote_is_transient(cause))
        return TRUE;
    g_prefix_error(&cause, "cannot read %s: ", family->full_name);
    return cln_remote_propagate(&cause, error);
}
