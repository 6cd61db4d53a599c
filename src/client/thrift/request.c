#include "client/thrift/request.h"

#include "protocol/thrift/message.h"
#include "protocol/thrift/structs.h"

enum {
    UNCOMPRESSED = 2, /* in the IDL's enum Compression */
};

/* Structs. Each function appends the fields of one, and its stop byte. */

static void write_byte_list(ClnBuffer *out, const ClnBytes *items, guint count)
{
    cln_wire_list(out, CLN_T_STRING, count);
    for (guint i = 0; i < count; i++)
        cln_wire_bytes(out, items[i]);
}

static void write_parent(ClnBuffer *out, const ClnThriftRequest *request)
{
    cln_wire_bytes_field(out, CLN_ID_PATH_FAMILY, cln_bytes_of(request->family));
    if (request->super_column.data)
        cln_wire_bytes_field(out, CLN_ID_PATH_SUPER, request->super_column);
    cln_wire_stop(out);
}

static void write_predicate(ClnBuffer *out, const ClnSlicePredicate *predicate)
{
    if (predicate->has_names) {
        cln_wire_field(out, CLN_T_LIST, CLN_ID_PREDICATE_NAMES);
        write_byte_list(out, predicate->names, predicate->n_names);
    } else {
        cln_wire_field(out, CLN_T_STRUCT, CLN_ID_PREDICATE_RANGE);
        cln_wire_bytes_field(out, CLN_ID_RANGE_START, predicate->start);
        cln_wire_bytes_field(out, CLN_ID_RANGE_FINISH, predicate->finish);
        cln_wire_number_field(out, CLN_ID_RANGE_REVERSED, CLN_T_BOOL, !!predicate->is_reversed);
        cln_wire_number_field(out, CLN_ID_RANGE_COUNT, CLN_T_I32, predicate->count);
        cln_wire_stop(out);
    }
    cln_wire_stop(out);
}

static void write_key_range(ClnBuffer *out, const ClnThriftRequest *request)
{
    cln_wire_bytes_field(out, CLN_ID_KEYS_START_KEY, request->start);
    cln_wire_bytes_field(out, CLN_ID_KEYS_END_KEY, request->end);
    cln_wire_number_field(out, CLN_ID_KEYS_COUNT, CLN_T_I32, request->row_count);
    if (request->n_filters) {
        cln_wire_field(out, CLN_T_LIST, CLN_ID_KEYS_ROW_FILTER);
        cln_wire_list(out, CLN_T_STRUCT, request->n_filters);
    }
    for (guint i = 0; i < request->n_filters; i++) {
        const ClnIndexExpression *filter = &request->filters[i];
        cln_wire_bytes_field(out, CLN_ID_EXPRESSION_COLUMN, filter->column);
        cln_wire_number_field(out, CLN_ID_EXPRESSION_OPERATOR, CLN_T_I32, filter->op);
        cln_wire_bytes_field(out, CLN_ID_EXPRESSION_VALUE, filter->value);
        cln_wire_stop(out);
    }
    cln_wire_stop(out);
}

static void write_counter(ClnBuffer *out, const ClnColumn *counter)
{
    guint8 *at = cln_buffer_reserve(out, cln_column_max_size(counter));
    out->len = (gsize)(cln_put_column(at, counter, TRUE, 0) - out->data);
}

static void write_credentials(ClnBuffer *out, const ClnThriftRequest *request)
{
    cln_wire_field(out, CLN_T_MAP, CLN_ID_AUTHENTICATION_CREDENTIALS);
    cln_wire_set_count(out, cln_wire_map(out, CLN_T_STRING), 2);
    cln_wire_bytes(out, cln_bytes_of("username"));
    cln_wire_bytes(out, cln_bytes_of(request->user));
    cln_wire_bytes(out, cln_bytes_of("password"));
    cln_wire_bytes(out, cln_bytes_of(request->password));
    cln_wire_stop(out);
}

/* Calls */

/* The search skips 0, which 19.x does not use, and which is the classic API's ZERO. */
static guint level_number(const ClnThriftApi *api, ClnConsistencyLevel level)
{
    for (guint number = 1; number < api->n_levels; number++) {
        if (api->levels[number].level == level)
            return number;
    }
    g_error("the %s Thrift API has no consistency level %d", api->name, level);
}

static void write_argument(ClnBuffer *out, ClnArg arg, const ClnThriftRequest *request,
                           const ClnThriftApi *api)
{
    switch (arg) {
    case CLN_ARG_KEYSPACE:
        cln_wire_bytes(out, cln_bytes_of(request->keyspace));
        break;
    case CLN_ARG_FAMILY:
        cln_wire_bytes(out, cln_bytes_of(request->family));
        break;
    case CLN_ARG_PROPERTY:
    case CLN_ARG_QUERY:
        cln_wire_bytes(out, cln_bytes_of(request->text));
        break;
    case CLN_ARG_KEY:
        cln_wire_bytes(out, request->key);
        break;
    case CLN_ARG_START_KEY:
    case CLN_ARG_START_TOKEN:
        cln_wire_bytes(out, request->start);
        break;
    case CLN_ARG_END_KEY:
    case CLN_ARG_END_TOKEN:
        cln_wire_bytes(out, request->end);
        break;
    case CLN_ARG_KEYS:
    case CLN_ARG_VALUES:
        write_byte_list(out, request->items, request->n_items);
        break;
    case CLN_ARG_PARENT:
        write_parent(out, request);
        break;
    case CLN_ARG_PREDICATE:
        write_predicate(out, &request->predicate);
        break;
    case CLN_ARG_KEY_RANGE:
        write_key_range(out, request);
        break;
    case CLN_ARG_COLUMN:
        write_counter(out, request->counter);
        break;
    case CLN_ARG_CREDENTIALS:
        write_credentials(out, request);
        break;
    case CLN_ARG_MUTATION_MAP:
    case CLN_ARG_KS_DEF:
    case CLN_ARG_CF_DEF:
        cln_buffer_append(out, request->encoded);
        break;
    case CLN_ARG_ROW_COUNT:
    case CLN_ARG_KEYS_PER_SPLIT:
        cln_buffer_append_be(out, (guint64)request->row_count, 4);
        break;
    case CLN_ARG_ITEM_ID:
        cln_buffer_append_be(out, (guint64)request->statement_id, 4);
        break;
    case CLN_ARG_COMPRESSION:
        cln_buffer_append_be(out, UNCOMPRESSED, 4);
        break;
    case CLN_ARG_CQL_LEVEL:
    case CLN_ARG_READ_LEVEL:
    case CLN_ARG_WRITE_LEVEL:
        cln_buffer_append_be(out, level_number(api, request->level), 4);
        break;
    default:
        g_error("a ClnThriftRequest has no field for the argument %s", cln_arg_specs[arg].name);
    }
}

void cln_thrift_request_write(const ClnThriftRequest *request, const ClnThriftApi *api,
                              gboolean is_framed, ClnBuffer *out)
{
    const ClnMethod *method = &api->methods[request->method];
    g_assert(method->name);
    gsize start =
        cln_message_begin(out, is_framed, CLN_MESSAGE_CALL, cln_bytes_of(method->name), 0);
    for (guint16 id = 1; id <= CLN_MAX_ARGS && method->args[id - 1]; id++) {
        ClnArg arg = method->args[id - 1];
        cln_wire_field(out, cln_arg_specs[arg].type, id);
        write_argument(out, arg, request, api);
    }
    cln_wire_stop(out);
    cln_message_end(out, is_framed, start);
}

/* Mutation maps: map<key, map<family, list<Mutation>>> */

void cln_mutation_map_clear(ClnMutationMap *map)
{
    cln_buffer_clear(&map->bytes);
}

static void store_count(ClnMutationMap *map, struct ClnItemCount count)
{
    cln_wire_set_count(&map->bytes, count.at, count.value);
}

/* Opens three nested structs: Mutation, ColumnOrSuperColumn, and the column or super column. */
static guint8 *put_entry_start(ClnMutationMap *map, guint8 *at, gboolean is_super)
{
    map->mutations.value++;
    at = cln_put_field(at, CLN_T_STRUCT, CLN_ID_MUTATION_ENTRY);
    return cln_put_field(at, CLN_T_STRUCT, cln_entry_field_id(is_super, map->has_counters));
}

static void end_super(ClnMutationMap *map)
{
    if (!map->is_in_super)
        return;
    map->is_in_super = FALSE;
    store_count(map, map->subcolumns);
    cln_wire_stop(&map->bytes); /* of the SuperColumn */
    cln_wire_stop(&map->bytes); /* of the ColumnOrSuperColumn */
    cln_wire_stop(&map->bytes); /* of the Mutation */
}

static void end_row(ClnMutationMap *map)
{
    end_super(map);
    store_count(map, map->mutations);
}

void cln_mutation_map_begin_row(ClnMutationMap *map, ClnBytes key, const char *family)
{
    ClnBuffer *out = &map->bytes;
    if (map->rows.value++) {
        end_row(map);
    } else {
        out->len = 0;
        map->rows.at = cln_wire_map(out, CLN_T_MAP);
    }
    cln_wire_bytes(out, key);
    cln_wire_set_count(out, cln_wire_map(out, CLN_T_LIST), 1);
    cln_wire_bytes(out, cln_bytes_of(family));
    map->mutations = (struct ClnItemCount){cln_wire_list(out, CLN_T_STRUCT, 0)};
}

void cln_mutation_map_begin_super(ClnMutationMap *map, ClnBytes name)
{
    end_super(map);
    put_entry_start(map, cln_buffer_extend(&map->bytes, 6), TRUE); /* two field headers */
    map->is_in_super = TRUE;
    cln_wire_bytes_field(&map->bytes, CLN_ID_SUPER_NAME, name);
    cln_wire_field(&map->bytes, CLN_T_LIST, CLN_ID_SUPER_COLUMNS);
    map->subcolumns = (struct ClnItemCount){cln_wire_list(&map->bytes, CLN_T_STRUCT, 0)};
}

void cln_mutation_map_add_column(ClnMutationMap *map, const ClnColumn *column)
{
    const gsize mutation_overhead = 4; /* a field header and a stop byte */
    guint8 *at = cln_buffer_reserve(&map->bytes, cln_column_max_size(column) + mutation_overhead);
    if (map->is_in_super)
        map->subcolumns.value++;
    else
        at = put_entry_start(map, at, FALSE);
    at = cln_put_column(at, column, map->has_counters, column->ttl);
    if (!map->is_in_super)
        at = cln_put_stop(cln_put_stop(at));
    map->bytes.len = (gsize)(at - map->bytes.data);
}

void cln_mutation_map_add_deletion(ClnMutationMap *map, ClnBytes super_column,
                                   const ClnSlicePredicate *predicate, gint64 timestamp)
{
    ClnBuffer *out = &map->bytes;
    end_super(map);
    map->mutations.value++;
    cln_wire_field(out, CLN_T_STRUCT, CLN_ID_MUTATION_DELETION);
    if (!map->has_counters)
        cln_wire_number_field(out, CLN_ID_DELETION_TIMESTAMP, CLN_T_I64, timestamp);
    if (super_column.data)
        cln_wire_bytes_field(out, CLN_ID_DELETION_SUPER, super_column);
    if (predicate) {
        cln_wire_field(out, CLN_T_STRUCT, CLN_ID_DELETION_PREDICATE);
        write_predicate(out, predicate);
    }
    cln_wire_stop(out);
    cln_wire_stop(out);
}

ClnBytes cln_mutation_map_finish(ClnMutationMap *map)
{
    g_assert(map->rows.value);
    end_row(map);
    store_count(map, map->rows);
    map->rows.value = 0;
    return cln_buffer_bytes(&map->bytes);
}
