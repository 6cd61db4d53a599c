/* The input is a byte that picks the API, then a server's reply. The client reads it as the reply
 * to the method that it names. Each decoder that takes a result of that wire type then runs on it.
 */
#include "client/thrift/definitions.h"
#include "client/thrift/reply.h"
#include "target.h"

enum {
    LIMIT_MB = 1,
};

static ClnBytes reply;

static void check_within_reply(ClnBytes bytes)
{
    g_assert_true(!bytes.data ||
                  (bytes.data >= reply.data && bytes.data + bytes.len <= reply.data + reply.len));
}

static void check_column(const ClnColumn *column)
{
    g_assert_nonnull(column->name.data);
    check_within_reply(column->name);
    check_within_reply(column->value);
}

static void read_slice(ClnValue list)
{
    ClnItems items;
    ClnThriftEntry entry;
    if (!cln_value_list(list, CLN_T_STRUCT, "", &items, NULL))
        return;
    while (items.left-- && cln_thrift_read_entry(&items.at, &entry, NULL)) {
        check_column(&entry.column);
        ClnColumn column;
        while (entry.is_super && entry.subcolumns.left-- &&
               cln_thrift_read_column(&entry.subcolumns.at, entry.is_counter, &column, NULL))
            check_column(&column);
    }
}

static void read_rows(ClnValue list)
{
    ClnItems rows;
    ClnBytes key;
    ClnValue slice;
    if (!cln_value_list(list, CLN_T_STRUCT, "", &rows, NULL))
        return;
    while (rows.left-- && cln_thrift_read_key_slice(&rows.at, &key, &slice, NULL)) {
        check_within_reply(key);
        read_slice(slice);
    }
}

/* A definition that can be written must read back the same. */
static void read_keyspace(ClnValue value)
{
    json_auto_t *def = cln_def_read(&value, cln_ks_def_fields, CLN_DEF_ALL);
    g_auto(ClnBuffer) encoded = {0};
    if (!cln_def_write(def, cln_ks_def_fields, CLN_DEF_ALL, &encoded, NULL))
        return;
    json_auto_t *again = cln_def_read(&(ClnValue){encoded.data}, cln_ks_def_fields, CLN_DEF_ALL);
    g_assert_true(json_equal(def, again));
}

static void read_result(const ClnThriftApi *api, ClnWireType type, ClnValue result)
{
    if (type == CLN_T_LIST || type == CLN_T_SET) {
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        cln_def_read_keyspace_names(api, result, names, NULL);
        read_slice(result);
        read_rows(result);
    } else if (type == CLN_T_MAP) {
        json_decref(cln_def_read_classic(result, "Library", NULL));
        cln_thrift_count_schema_versions(result, &(guint){0}, NULL);
    } else if (type == CLN_T_STRUCT) {
        read_keyspace(result);
        g_autoptr(GArray) values = cln_thrift_read_cql_rows(result, 1, NULL);
        for (guint i = 0; values && i < values->len; i++)
            check_within_reply(g_array_index(values, ClnBytes, i));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    const ClnThriftApi *api = *data & 1 ? &cln_thrift_v19 : &cln_thrift_classic;
    reply = cln_bytes(data + 1, size - 1);
    ClnMessage header = {0};
    cln_message_scan(&header, reply, LIMIT_MB, NULL);
    ClnMethodId id = cln_thrift_find_method(api, cln_message_name(&header, reply));
    const ClnMethod *method = &api->methods[id < CLN_METHODS ? id : CLN_METHOD_GET_SLICE];

    g_autoptr(GError) error = NULL;
    ClnValue result;
    if (cln_thrift_reply_read(&(ClnMessage){0}, method, reply, LIMIT_MB, &result, &error))
        read_result(api, method->result, result);
    else
        g_assert_true(!error || error->domain == CLN_THRIFT_ERROR);
    return 0;
}
