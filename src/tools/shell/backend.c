#include "tools/shell/backend.h"

#include "net/address.h"
#include "tools/shell/error.h"

ClnThriftRequest cln_backend_request(const ClnShell *shell, ClnMethodId method,
                                     const ClnShellParent *parent)
{
    const ClnShellFamily *family = parent->family;
    return (ClnThriftRequest){method,      family->keyspace,     family->name,
                              parent->key, parent->super_column, .level = shell->level};
}

gboolean cln_backend_call(ClnShell *shell, ClnThriftRequest request, ClnValue *result,
                          GError **error)
{
    g_autoptr(GError) cause = NULL;
    request.allows_large_reply = TRUE;
    if (cln_thrift_client_call(&shell->client, &request, result, &cause))
        return TRUE;
    g_autofree char *server = cln_address_format(shell->endpoint.host, shell->endpoint.port);
    switch (cause->code) {
    case CLN_THRIFT_INVALID_REQUEST:
        return cln_shell_refuse(error, "%s", cause->message);
    case CLN_THRIFT_RESULT_TOO_LARGE:
        return cln_shell_fail(error, CLN_SHELL_TOO_LARGE, "%s", cause->message);
    case CLN_THRIFT_NOT_FOUND: /* of the shell's calls, only describe_keyspace declares it */
        g_assert(request.keyspace);
        return cln_shell_refuse(error, "there is no keyspace %s", CLN_QUOTE_TEXT(request.keyspace));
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

json_t *cln_backend_describe_server(ClnShell *shell, GError **error)
{
    static const struct {
        const char *member;
        ClnMethodId method;
    } calls[] = {
        {"cluster_name", CLN_METHOD_DESCRIBE_CLUSTER_NAME},
        {"api_version", CLN_METHOD_DESCRIBE_VERSION},
        {"partitioner", CLN_METHOD_DESCRIBE_PARTITIONER},
    };
    json_auto_t *server = json_object();
    for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
        ClnValue result;
        if (!cln_backend_call(shell, (ClnThriftRequest){calls[i].method}, &result, error))
            return NULL;
        g_autofree char *text = cln_bytes_to_utf8(cln_value_bytes(result));
        json_object_set_new(server, calls[i].member, json_string(text));
    }
    return json_incref(server);
}

/* Reads */

static void add_column(const ClnColumn *column, GArray *items)
{
    ClnShellItem item = {column->name, column->value.data ? column->value : CLN_EMPTY,
                         column->timestamp, .ttl = column->ttl};
    g_array_append_val(items, item);
}

/* Adds a row or a super column, and returns the array for its children. */
static GArray *add_parent(ClnBytes name, GArray *items)
{
    ClnShellItem item = {name, .children = cln_shell_items_new()};
    g_array_append_val(items, item);
    return item.children;
}

static gboolean read_slice(ClnValue slice, GArray *items, GError **error)
{
    ClnItems entries;
    if (!cln_value_list(slice, CLN_T_STRUCT, "a slice", &entries, error))
        return FALSE;
    for (ClnThriftEntry entry; entries.left--;) {
        if (!cln_thrift_read_entry(&entries.at, &entry, error))
            return FALSE;
        if (!entry.is_super) {
            add_column(&entry.column, items);
            continue;
        }
        GArray *children = add_parent(entry.column.name, items);
        for (ClnColumn column; entry.subcolumns.left--;) {
            if (!cln_thrift_read_column(&entry.subcolumns.at, entry.is_counter, &column, error))
                return FALSE;
            add_column(&column, children);
        }
    }
    return TRUE;
}

static gboolean read_rows(ClnValue list, GArray *items, GError **error)
{
    ClnItems rows;
    if (!cln_value_list(list, CLN_T_STRUCT, "rows", &rows, error))
        return FALSE;
    while (rows.left--) {
        ClnBytes key;
        ClnValue slice;
        if (!cln_thrift_read_key_slice(&rows.at, &key, &slice, error) ||
            !read_slice(slice, add_parent(key, items), error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_backend_read(ClnShell *shell, const ClnThriftRequest *request, ClnShellPage *out,
                          GError **error)
{
    ClnValue result;
    if (!cln_backend_call(shell, *request, &result, error))
        return FALSE;
    /* Take the reply from the client, since its next call would overwrite it. */
    *out = (ClnShellPage){cln_shell_items_new(), shell->client.reply};
    shell->client.reply = (ClnBuffer){0};
    return request->method == CLN_METHOD_GET_SLICE ? read_slice(result, out->items, error)
                                                   : read_rows(result, out->items, error);
}

void cln_shell_page_clear(ClnShellPage *page)
{
    g_clear_pointer(&page->items, g_array_unref);
    cln_buffer_clear(&page->reply);
}
