#include "tools/shell/backend.h"

#include "net/address.h"
#include "tools/shell/error.h"

void cln_server_info_clear(ClnShellServerInfo *info)
{
    g_free(info->cluster_name);
    g_free(info->api_version);
    g_free(info->partitioner);
}

ClnShellPage *cln_shell_page_new(void)
{
    ClnShellPage page = {cln_shell_items_new(), g_string_chunk_new(4096)};
    return g_memdup2(&page, sizeof page);
}

void cln_shell_page_free(ClnShellPage *page)
{
    g_array_unref(page->items);
    g_string_chunk_free(page->arena);
    g_free(page);
}

ClnShellBackend *cln_backend_new(const ClnThriftEndpoint *endpoint, ClnConsistencyLevel level)
{
    ClnShellBackend *backend = g_new(ClnShellBackend, 1);
    *backend = (ClnShellBackend){*endpoint, {&backend->endpoint}, level};
    return backend;
}

void cln_backend_free(ClnShellBackend *backend)
{
    cln_thrift_client_clear(&backend->client);
    g_free(backend);
}

/* Calls */

gboolean cln_backend_call(ClnShellBackend *backend, const ClnThriftRequest *request,
                          ClnValue *result, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (cln_thrift_client_call(&backend->client, request, CLN_THRIFT_MAX_REPLY_MB, result, &cause))
        return TRUE;
    g_autofree char *server = cln_address_format(backend->endpoint.host, backend->endpoint.port);
    switch (cause->code) {
    case CLN_THRIFT_INVALID_REQUEST:
        return cln_shell_refuse(error, "%s", cause->message);
    case CLN_THRIFT_RESULT_TOO_LARGE:
        return cln_shell_fail(error, CLN_SHELL_TOO_LARGE, "%s", cause->message);
    case CLN_THRIFT_NOT_FOUND: /* of the shell's calls, only describe_keyspace declares it */
        return cln_shell_no_keyspace(request->keyspace, error);
    case CLN_THRIFT_AUTHENTICATION:
    case CLN_THRIFT_AUTHORIZATION:
        return cln_shell_refuse(error, "could not log in: %s", cause->message);
    case CLN_THRIFT_UNAVAILABLE:
    case CLN_THRIFT_SCHEMA_DISAGREEMENT:
        return cln_shell_refuse(error,
                                "the store cannot take the request now; see its log. On a cluster, "
                                "too few replicas may be up for the level of --consistency");
    case CLN_THRIFT_TIMED_OUT:
        return cln_shell_fail(error, CLN_SHELL_CONNECTION, "the store did not answer in time");
    case CLN_THRIFT_MALFORMED:
    case CLN_THRIFT_OVER_LIMIT:
        return cln_shell_fail(error, CLN_SHELL_CONNECTION,
                              "%s: the answer is not framed Thrift; check the port", server);
    default:
        if (cln_thrift_error_is_exception(cause))
            return cln_shell_refuse(error, "application error: %s", cause->message);
        return cln_shell_fail(error, CLN_SHELL_CONNECTION, "%s", cause->message);
    }
}

gboolean cln_backend_bad_result(GError **error)
{
    if (error) {
        (*error)->domain = CLN_SHELL_ERROR;
        (*error)->code = CLN_SHELL_CONNECTION;
    }
    return FALSE;
}

static gboolean get_text(ClnShellBackend *backend, ClnMethodId method, char **out, GError **error)
{
    ClnValue result;
    if (!cln_backend_call(backend, &(ClnThriftRequest){method}, &result, error))
        return FALSE;
    *out = cln_bytes_to_utf8(cln_value_bytes(result));
    return TRUE;
}

gboolean cln_backend_describe_server(ClnShellBackend *backend, ClnShellServerInfo *out,
                                     GError **error)
{
    return get_text(backend, CLN_METHOD_DESCRIBE_VERSION, &out->api_version, error) &&
           get_text(backend, CLN_METHOD_DESCRIBE_CLUSTER_NAME, &out->cluster_name, error) &&
           get_text(backend, CLN_METHOD_DESCRIBE_PARTITIONER, &out->partitioner, error);
}

static ClnThriftRequest request_for(const ClnShellBackend *backend, ClnMethodId method,
                                    const ClnShellParent *parent)
{
    const ClnShellFamily *family = parent->family;
    return (ClnThriftRequest){method,      family->keyspace,     family->name,
                              parent->key, parent->super_column, .level = backend->level};
}

static ClnSlicePredicate to_predicate(const ClnShellSelection *selection, gint32 count)
{
    const GArray *names = selection->names;
    if (names)
        return (ClnSlicePredicate){TRUE, (const ClnBytes *)names->data, names->len};
    return (ClnSlicePredicate){
        .start = selection->reversed ? selection->high : selection->low,
        .finish = selection->reversed ? selection->low : selection->high,
        .is_reversed = selection->reversed,
        .count = count,
    };
}

/* Reads. The results are copied, because the next call overwrites the reply. */

static void add_column(const ClnColumn *column, GStringChunk *arena, GArray *items)
{
    ClnShellItem item = {cln_bytes_copy(arena, column->name),
                         column->value.data ? cln_bytes_copy(arena, column->value) : CLN_EMPTY,
                         column->timestamp, .ttl = column->ttl};
    g_array_append_val(items, item);
}

/* Adds a row or a super column, and returns the array for its children. */
static GArray *add_parent(ClnBytes name, GStringChunk *arena, GArray *items)
{
    ClnShellItem item = {cln_bytes_copy(arena, name), .children = cln_shell_items_new()};
    g_array_append_val(items, item);
    return item.children;
}

static gboolean read_slice(ClnValue slice, GStringChunk *arena, GArray *items, GError **error)
{
    ClnItems entries;
    if (!cln_value_list(slice, CLN_T_STRUCT, "a slice", &entries, error))
        return FALSE;
    for (ClnThriftEntry entry; entries.left--;) {
        if (!cln_thrift_read_entry(&entries.at, &entry, error))
            return FALSE;
        if (!entry.is_super) {
            add_column(&entry.column, arena, items);
            continue;
        }
        GArray *children = add_parent(entry.column.name, arena, items);
        for (ClnColumn column; entry.subcolumns.left--;) {
            if (!cln_thrift_read_column(&entry.subcolumns.at, entry.is_counter, &column, error))
                return FALSE;
            add_column(&column, arena, children);
        }
    }
    return TRUE;
}

static gboolean read_rows(ClnValue list, ClnShellPage *out, GError **error)
{
    ClnItems rows;
    if (!cln_value_list(list, CLN_T_STRUCT, "rows", &rows, error))
        return FALSE;
    while (rows.left--) {
        ClnBytes key;
        ClnValue slice;
        if (!cln_thrift_read_key_slice(&rows.at, &key, &slice, error) ||
            !read_slice(slice, out->arena, add_parent(key, out->arena, out->items), error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_backend_slice(ClnShellBackend *backend, const ClnShellParent *parent,
                           const ClnShellSelection *names, gint32 count, ClnShellPage *out,
                           GError **error)
{
    ClnThriftRequest request = request_for(backend, CLN_METHOD_GET_SLICE, parent);
    request.predicate = to_predicate(names, count);
    ClnValue result;
    return cln_backend_call(backend, &request, &result, error) &&
           (read_slice(result, out->arena, out->items, error) || cln_backend_bad_result(error));
}

gboolean cln_backend_scan(ClnShellBackend *backend, const ClnShellParent *parent,
                          const ClnShellRowFilter *rows, gint32 max_rows,
                          const ClnShellSelection *names, gint32 count, ClnShellPage *out,
                          GError **error)
{
    ClnThriftRequest request = request_for(backend, CLN_METHOD_GET_RANGE_SLICES, parent);
    request.predicate = to_predicate(names, count);
    request.start = rows->keys.low;
    request.end = rows->keys.high;
    request.row_count = max_rows;
    if (rows->conditions) {
        request.filters = (const ClnIndexExpression *)rows->conditions->data;
        request.n_filters = rows->conditions->len;
    }
    ClnValue result;
    return cln_backend_call(backend, &request, &result, error) &&
           (read_rows(result, out, error) || cln_backend_bad_result(error));
}

gboolean cln_backend_count(ClnShellBackend *backend, const ClnShellParent *parent, gint64 *out,
                           GError **error)
{
    ClnThriftRequest request = request_for(backend, CLN_METHOD_GET_COUNT, parent);
    request.predicate.count = G_MAXINT32;
    ClnValue result;
    if (!cln_backend_call(backend, &request, &result, error))
        return FALSE;
    *out = cln_value_i32(result, 0);
    return TRUE;
}

/* Writes */

static gboolean mutate(ClnShellBackend *backend, const ClnShellParent *parent, ClnMutationMap *map,
                       GError **error)
{
    ClnThriftRequest request = request_for(backend, CLN_METHOD_BATCH_MUTATE, parent);
    request.encoded = cln_mutation_map_finish(map);
    return cln_backend_call(backend, &request, NULL, error);
}

/* @items are either all columns or all super columns. */
static void add_items(ClnMutationMap *map, const GArray *items)
{
    for (guint i = 0; i < items->len; i++) {
        const ClnShellItem *item = &g_array_index(items, ClnShellItem, i);
        if (item->children) {
            cln_mutation_map_begin_super(map, item->name);
            add_items(map, item->children);
        } else {
            const ClnColumn column = {item->name, item->value, item->timestamp, item->ttl};
            cln_mutation_map_add_column(map, &column);
        }
    }
}

gboolean cln_backend_write(ClnShellBackend *backend, const ClnShellParent *parent,
                           const GArray *items, GError **error)
{
    g_auto(ClnMutationMap) map = {0};
    cln_mutation_map_begin_row(&map, parent->key, parent->family->name);
    if (parent->super_column.data)
        cln_mutation_map_begin_super(&map, parent->super_column);
    add_items(&map, items);
    return mutate(backend, parent, &map, error);
}

gboolean cln_backend_remove(ClnShellBackend *backend, const ClnShellParent *parent,
                            const ClnShellSelection *names, gint64 timestamp, GError **error)
{
    if (names && !names->names && cln_backend_is_classic(backend))
        return cln_shell_needs_v19("way to delete a range", error);
    ClnSlicePredicate predicate = names ? to_predicate(names, G_MAXINT32) : (ClnSlicePredicate){0};
    g_auto(ClnMutationMap) map = {.has_counters = parent->family->is_counter};
    cln_mutation_map_begin_row(&map, parent->key, parent->family->name);
    cln_mutation_map_add_deletion(&map, parent->super_column, names ? &predicate : NULL, timestamp);
    return mutate(backend, parent, &map, error);
}

gboolean cln_backend_add(ClnShellBackend *backend, const ClnShellParent *parent, ClnBytes name,
                         gint64 amount, GError **error)
{
    guint8 value[sizeof amount];
    cln_put_be(value, (guint64)amount, sizeof value);
    const ClnColumn counter = {name, cln_bytes(value, sizeof value)};
    ClnThriftRequest request = request_for(backend, CLN_METHOD_ADD, parent);
    request.counter = &counter;
    return cln_backend_call(backend, &request, NULL, error);
}

gboolean cln_backend_truncate(ClnShellBackend *backend, const ClnShellFamily *family,
                              GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_TRUNCATE, family->keyspace, family->name};
    return cln_backend_call(backend, &request, NULL, error);
}
