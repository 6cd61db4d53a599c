#include "tools/migrate/files/records.h"

#include "base/error.h"
#include "model/partitioner.h"

#define FORMAT "colonnade-export"

enum {
    FORMAT_VERSION = 1,
    MAX_VALUE_MB = CLN_MAX_EXPORT_LINE_MB / 2 - 1, /* hex doubles it, and the names need room too */
};

/* Writing */

/* Takes the reference to @record. */
static void print_record(FILE *out, json_t *record)
{
    cln_json_print(out, record);
    fputc('\n', out);
    json_decref(record);
}

void cln_records_print_start(FILE *out, const ClnMoveSchema *schema)
{
    print_record(out, json_pack("{s:s, s:i}", "format", FORMAT, "version", FORMAT_VERSION));
    for (guint i = 0; i < schema->keyspaces->len; i++) {
        json_t *record = json_pack("{s:O}", "schema", schema->keyspaces->pdata[i]);
        if (schema->partitioner)
            json_object_set_new(record, "partitioner", json_string(schema->partitioner));
        if (schema->is_embedded)
            json_object_set_new(record, "embedded", json_true());
        print_record(out, record);
    }
}

static json_t *column_to_json(const ClnMoveFamily *family, const ClnMoveColumn *column)
{
    json_t *parts = json_array();
    json_array_append_new(parts, cln_json_from_bytes(column->name));
    if (!family->is_counter)
        json_array_append_new(parts, cln_json_from_bytes(column->value));
    json_array_append_new(parts, json_integer(cln_move_column_version(family, column)));
    if (column->expiry)
        json_array_append_new(parts, json_integer(column->expires_at));
    return parts;
}

/* A line never holds more than one batch, so a wide row takes several lines and bounded memory. */
void cln_records_print_batch(FILE *out, ClnMoveBatch *batch)
{
    const ClnMoveColumn *last = NULL;
    json_t *record = NULL, *columns = NULL;
    for (guint i = 0; i < batch->columns->len; i++) {
        ClnMoveColumn *column = cln_move_batch_at(batch, i);
        if (column->value.len > (gsize)MAX_VALUE_MB << 20) {
            cln_move_batch_report(batch, column, "its value is over the %d MB that a line holds",
                                  MAX_VALUE_MB);
            continue;
        }
        if (!last || !cln_move_column_same_parent(last, column)) {
            if (record)
                print_record(out, record);
            record = cln_move_column_parent_to_json(batch->family, column);
            columns = json_array();
            json_object_set_new(record, "columns", columns);
        }
        json_array_append_new(columns, column_to_json(batch->family, column));
        last = column;
    }
    if (record)
        print_record(out, record);
}

void cln_records_print_end(FILE *out, const ClnMoveStats *stats)
{
    print_record(out,
                 json_pack("{s:b, s:I, s:I}", "end", TRUE, "columns", (json_int_t)stats->columns,
                           "left_out", (json_int_t)stats->problems));
}

/* Reading */

void cln_export_reader_clear(ClnExportReader *reader)
{
    g_clear_pointer(&reader->schema, cln_move_schema_free);
}

static gboolean read_start(ClnExportReader *reader, json_t *record, GError **error)
{
    gint64 version = 0;
    if (g_strcmp0(cln_json_get_string(record, "format"), FORMAT) != 0)
        return cln_invalid(error,
                           "an export begins with {\"format\":\"" FORMAT "\",\"version\":%d}",
                           FORMAT_VERSION);
    if (!cln_json_to_integer(json_object_get(record, "version"), &version) ||
        version != FORMAT_VERSION)
        return cln_invalid(error, "the format's version is not %d, which this release reads",
                           FORMAT_VERSION);
    reader->schema = cln_move_schema_new();
    return TRUE;
}

/* Leaves *@out alone if the record has no such @member. */
static gboolean read_count(json_t *record, const char *member, gint64 *out, GError **error)
{
    json_t *node = json_object_get(record, member);
    return !node || (cln_json_to_integer(node, out) && *out >= 0) ||
           cln_invalid(error, "the last record's \"%s\" must be a count", member);
}

static gboolean read_end(ClnExportReader *reader, json_t *record, GError **error)
{
    gint64 columns = reader->columns;
    if (!read_count(record, "columns", &columns, error) ||
        !read_count(record, "left_out", &reader->left_out, error))
        return FALSE;
    reader->has_ended = TRUE;
    return columns == reader->columns || cln_invalid(error,
                                                     "the export had %" G_GINT64_FORMAT
                                                     " columns, and the file has %" G_GINT64_FORMAT,
                                                     columns, reader->columns);
}

/* Reads what a schema record says about the server that was exported. */
static gboolean read_origin(ClnMoveSchema *schema, json_t *record, GError **error)
{
    json_t *partitioner = json_object_get(record, "partitioner"),
           *embedded = json_object_get(record, "embedded");
    const char *name = json_string_value(partitioner);
    if (partitioner && !name)
        return cln_invalid(error, "\"partitioner\" must be a string");
    if (embedded && !json_is_boolean(embedded))
        return cln_invalid(error, "\"embedded\" must be true or false");
    const ClnPartitioner *known = name ? cln_partitioner_find(name, NULL) : NULL;
    name = known ? known->name : name;
    if (name && schema->partitioner && !g_str_equal(name, schema->partitioner))
        return cln_invalid(error, "an earlier keyspace has another partitioner");
    if (name && !schema->partitioner)
        schema->partitioner = g_strdup(name);
    schema->is_embedded = json_is_true(embedded);
    return TRUE;
}

static gboolean read_column(ClnMoveBatch *batch, ClnMoveColumn column, json_t *parts,
                            GError **error)
{
    g_auto(ClnArena) arena = {0};
    gsize count = json_array_size(parts);
    guint8 sum[8];
    gint64 number;
    if (batch->family->is_counter) {
        if (count != 2 || !cln_json_to_integer(json_array_get(parts, 1), &number))
            return cln_invalid(error, "a counter must be [name, integer]");
        cln_put_be(sum, (guint64)number, sizeof sum);
        column.value = cln_bytes(sum, sizeof sum);
    } else {
        if (count < 3 || count > 4 ||
            !cln_json_to_integer(json_array_get(parts, 2), &column.timestamp) ||
            (count == 4 && !cln_json_to_integer(json_array_get(parts, 3), &column.expires_at)))
            return cln_invalid(error, "a column must be [name, value, timestamp] or [name, value, "
                                      "timestamp, expiry], with integers for the times");
        if (!cln_json_to_bytes(json_array_get(parts, 1), "a value", &arena, &column.value, error))
            return FALSE;
        column.expiry = count == 4 ? CLN_EXPIRY_EXACT : CLN_EXPIRY_NEVER;
    }
    if (!cln_json_to_bytes(json_array_get(parts, 0), "a name", &arena, &column.name, error))
        return FALSE;
    cln_move_batch_add(batch, &column);
    return TRUE;
}

static gboolean read_columns(ClnMoveBatch *batch, json_t *record, json_t *columns, GError **error)
{
    const ClnMoveFamily *family = batch->family;
    ClnMoveColumn parent = {0};
    if (!cln_move_column_parent_from_json(family, record, &batch->arena, &parent, error))
        return FALSE;
    if (json_object_size(record) != (family->is_super ? 5 : 4))
        return cln_invalid(
            error, "a row of %s has only \"keyspace\", \"family\", \"key\"%s and \"columns\"",
            family->full_name, family->is_super ? ", \"super\"" : "");
    for (guint i = 0; i < json_array_size(columns); i++) {
        if (!read_column(batch, parent, json_array_get(columns, i), error)) {
            g_prefix_error(error, "column %u: ", i + 1);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean read_row(ClnExportReader *reader, json_t *record, ClnMoveBatch **out,
                         GError **error)
{
    const char *keyspace = cln_json_get_string(record, "keyspace"),
               *name = cln_json_get_string(record, "family");
    json_t *columns = json_object_get(record, "columns");
    if (!keyspace || !name || !json_is_array(columns))
        return cln_invalid(
            error, "a row needs \"keyspace\", \"family\", \"key\" and a list of \"columns\"");
    reader->has_rows = TRUE;
    reader->columns += (gint64)json_array_size(columns);
    const ClnMoveFamily *family = cln_move_schema_family(reader->schema, keyspace, name);
    if (!family)
        return !cln_move_filter_has_family(reader->filter, keyspace, name) ||
               cln_invalid(error, "no line defines the family %s of keyspace %s",
                           CLN_QUOTE_TEXT(name), CLN_QUOTE_TEXT(keyspace));
    g_autoptr(ClnMoveBatch) batch = cln_move_batch_new(family);
    if (!read_columns(batch, record, columns, error))
        return FALSE;
    *out = g_steal_pointer(&batch);
    return TRUE;
}

gboolean cln_records_read(ClnExportReader *reader, ClnBytes line, ClnMoveBatch **out,
                          GError **error)
{
    while (line.len && g_ascii_isspace(*line.data))
        line = cln_bytes_after(line, 1);
    if (!line.len)
        return TRUE;
    if (reader->has_ended)
        return cln_invalid(error, "it comes after the end of the export");
    json_auto_t *record = cln_json_parse(line, error);
    if (!record)
        return FALSE;
    if (!reader->schema)
        return read_start(reader, record, error);
    if (json_object_get(record, "end"))
        return read_end(reader, record, error);
    json_t *def = json_object_get(record, "schema");
    if (!json_is_object(def))
        return read_row(reader, record, out, error);
    if (reader->has_rows)
        return cln_invalid(error, "the schema must come before the rows");
    return read_origin(reader->schema, record, error) &&
           cln_move_schema_add(reader->schema, def, reader->filter, error);
}

/* Up to Cassandra 1.0, sstable2json writes an object that maps each key to a list of columns, or to
 * super columns that have a "deletedAt". Later releases write a list of rows. */
gboolean cln_records_are_sstable(ClnBytes start)
{
    g_autoptr(GString) tight = g_string_new(NULL);
    for (gsize i = 0; i < start.len; i++) {
        if (g_ascii_isgraph(start.data[i]))
            g_string_append_c(tight, (char)start.data[i]);
    }
    return g_regex_match_simple("^\\{\"([^\"\\\\]++|\\\\.)*+\":(\\[\\[\"|\\[]|\\{}|\\{\"[^\"]*\":"
                                "\\{\"deletedAt\")|^\\[\\{\"key\":",
                                tight->str, 0, 0);
}
