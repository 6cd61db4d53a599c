#include "tools/migrate/records.h"

#include "base/error.h"
#include "base/escape.h"
#include "model/partitioner.h"
#include "protocol/thrift/wire.h"

#define FORMAT "colonnade-export"

enum {
    FORMAT_VERSION = 1,
    LONGEST_VALUE_MB = CLN_LONGEST_LINE_MB / 2 - 1, /* as hex, with its names */
};

/* Writing */

void cln_records_print_start(FILE *out, const ClnOutline *outline)
{
    fprintf(out, "{\"format\":\"" FORMAT "\",\"version\":%d}\n", FORMAT_VERSION);
    for (guint i = 0; i < outline->keyspaces->len; i++) {
        g_autofree char *def = cln_json_format(outline->keyspaces->pdata[i]);
        fprintf(out, "{\"schema\":%s", def);
        if (outline->partitioner) {
            fputs(",\"partitioner\":", out);
            cln_escape_json(out, cln_bytes_of(outline->partitioner));
        }
        fputs(outline->is_embedded ? ",\"embedded\":true}\n" : "}\n", out);
    }
}

static void print_member(FILE *out, const char *before, ClnBytes bytes)
{
    fputs(before, out);
    cln_json_print_bytes(out, bytes);
}

static void print_column(FILE *out, const ClnShape *family, const ClnDatum *datum)
{
    print_member(out, "[", datum->name);
    if (!family->is_counter)
        print_member(out, ",", datum->value);
    fprintf(out, ",%" G_GINT64_FORMAT,
            family->is_counter ? cln_value_i64(datum->value.data) : datum->timestamp);
    if (datum->life)
        fprintf(out, ",%" G_GINT64_FORMAT, datum->expires);
    fputc(']', out);
}

void cln_records_print_sheaf(FILE *out, ClnSheaf *sheaf)
{
    const ClnDatum *last = NULL;
    for (guint i = 0; i < sheaf->data->len; i++) {
        ClnDatum *datum = cln_sheaf_at(sheaf, i);
        if (datum->value.len > (gsize)LONGEST_VALUE_MB << 20) {
            cln_sheaf_fault(sheaf, datum, "its value is over the %d MB that a line holds",
                            LONGEST_VALUE_MB);
            continue;
        }
        if (last && cln_datum_is_beside(last, datum)) {
            fputc(',', out);
        } else {
            print_member(out, last ? "]}\n{\"keyspace\":" : "{\"keyspace\":",
                         cln_bytes_of(sheaf->family->keyspace));
            print_member(out, ",\"family\":", cln_bytes_of(sheaf->family->name));
            print_member(out, ",\"key\":", datum->key);
            if (sheaf->family->is_super)
                print_member(out, ",\"super\":", datum->super);
            fputs(",\"columns\":[", out);
        }
        print_column(out, sheaf->family, datum);
        last = datum;
    }
    fputs(last ? "]}\n" : "", out);
}

void cln_records_print_end(FILE *out, const ClnTally *tally)
{
    fprintf(out,
            "{\"end\":true,\"columns\":%" G_GUINT64_FORMAT ",\"left_out\":%" G_GUINT64_FORMAT "}\n",
            tally->columns, tally->faults);
}

/* Reading */

void cln_record_reader_clear(ClnRecordReader *reader)
{
    g_clear_pointer(&reader->outline, cln_outline_free);
}

static gboolean read_start(ClnRecordReader *reader, JsonObject *record, GError **error)
{
    gint64 version = 0;
    if (g_strcmp0(cln_json_text_of(record, "format"), FORMAT) != 0)
        return cln_invalid(error,
                           "an export begins with {\"format\":\"" FORMAT "\",\"version\":%d}",
                           FORMAT_VERSION);
    if (!cln_json_integer(json_object_get_member(record, "version"), &version) ||
        version != FORMAT_VERSION)
        return cln_invalid(error, "the format's version is not %d, which this release reads",
                           FORMAT_VERSION);
    reader->outline = cln_outline_new();
    return TRUE;
}

/* Keeps *@out where there is no such @member. */
static gboolean read_count(JsonObject *record, const char *member, gint64 *out, GError **error)
{
    JsonNode *node = json_object_get_member(record, member);
    return !node || (cln_json_integer(node, out) && *out >= 0) ||
           cln_invalid(error, "the last record's \"%s\" must be a count", member);
}

static gboolean read_end(ClnRecordReader *reader, JsonObject *record, GError **error)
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

/* What a schema's line says of the server that it came from. */
static gboolean read_origin(ClnOutline *outline, JsonObject *record, GError **error)
{
    JsonNode *partitioner = json_object_get_member(record, "partitioner"),
             *embedded = json_object_get_member(record, "embedded");
    const char *name = cln_json_text(partitioner);
    if (partitioner && !name)
        return cln_invalid(error, "\"partitioner\" must be a string");
    if (embedded && json_node_get_value_type(embedded) != G_TYPE_BOOLEAN)
        return cln_invalid(error, "\"embedded\" must be true or false");
    const ClnPartitioner *known = name ? cln_partitioner_find(name, NULL) : NULL;
    name = known ? known->name : name;
    if (name && outline->partitioner && !g_str_equal(name, outline->partitioner))
        return cln_invalid(error, "an earlier keyspace has another partitioner");
    if (name && !outline->partitioner)
        outline->partitioner = g_strdup(name);
    outline->is_embedded = embedded && json_node_get_boolean(embedded);
    return TRUE;
}

static gboolean read_column(ClnSheaf *sheaf, ClnDatum datum, JsonArray *parts, GError **error)
{
    g_auto(ClnArena) arena = {0};
    guint count = parts ? json_array_get_length(parts) : 0;
    guint8 sum[8];
    gint64 number;
    if (sheaf->family->is_counter) {
        if (count != 2 || !cln_json_integer(json_array_get_element(parts, 1), &number))
            return cln_invalid(error, "a counter must be [name, integer]");
        cln_put_be(sum, (guint64)number, sizeof sum);
        datum.value = cln_bytes(sum, sizeof sum);
    } else {
        if (count < 3 || count > 4 ||
            !cln_json_integer(json_array_get_element(parts, 2), &datum.timestamp) ||
            (count == 4 && !cln_json_integer(json_array_get_element(parts, 3), &datum.expires)))
            return cln_invalid(error, "a column must be [name, value, timestamp] or [name, value, "
                                      "timestamp, expiry], with integers for the times");
        if (!cln_json_read_bytes(json_array_get_element(parts, 1), "a value", &arena, &datum.value,
                                 error))
            return FALSE;
        datum.life = count == 4 ? CLN_LIFE_EXACT : CLN_LIFE_ENDLESS;
    }
    if (!cln_json_read_bytes(json_array_get_element(parts, 0), "a name", &arena, &datum.name,
                             error))
        return FALSE;
    cln_sheaf_add(sheaf, &datum);
    return TRUE;
}

static gboolean read_columns(ClnSheaf *sheaf, JsonObject *record, JsonArray *columns,
                             GError **error)
{
    const ClnShape *family = sheaf->family;
    ClnDatum parent = {0};
    if (!cln_json_read_bytes(json_object_get_member(record, "key"), "\"key\"", &sheaf->arena,
                             &parent.key, error) ||
        (family->is_super &&
         !cln_json_read_bytes(json_object_get_member(record, "super"), "\"super\"", &sheaf->arena,
                              &parent.super, error)))
        return FALSE;
    if (json_object_get_size(record) != (family->is_super ? 5 : 4))
        return cln_invalid(
            error, "a row of %s has only \"keyspace\", \"family\", \"key\"%s and \"columns\"",
            family->title, family->is_super ? ", \"super\"" : "");
    for (guint i = 0; i < json_array_get_length(columns); i++) {
        if (!read_column(sheaf, parent, cln_json_array(json_array_get_element(columns, i)),
                         error)) {
            g_prefix_error(error, "column %u: ", i + 1);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean read_row(ClnRecordReader *reader, JsonObject *record, ClnSheaf **out,
                         GError **error)
{
    const char *keyspace = cln_json_text_of(record, "keyspace"),
               *name = cln_json_text_of(record, "family");
    JsonArray *columns = cln_json_array(json_object_get_member(record, "columns"));
    if (!keyspace || !name || !columns)
        return cln_invalid(
            error, "a row needs \"keyspace\", \"family\", \"key\" and a list of \"columns\"");
    reader->has_rows = TRUE;
    reader->columns += json_array_get_length(columns);
    const ClnShape *family = cln_outline_family(reader->outline, keyspace, name);
    if (!family)
        return !cln_choice_has_family(reader->choice, keyspace, name) ||
               cln_invalid(error, "no line defines the family %s of keyspace %s",
                           CLN_QUOTE_TEXT(name), CLN_QUOTE_TEXT(keyspace));
    g_autoptr(ClnSheaf) sheaf = cln_sheaf_new(family);
    if (!read_columns(sheaf, record, columns, error))
        return FALSE;
    *out = g_steal_pointer(&sheaf);
    return TRUE;
}

gboolean cln_records_read(ClnRecordReader *reader, ClnBytes line, ClnSheaf **out, GError **error)
{
    while (line.len && g_ascii_isspace(*line.data))
        line = cln_bytes_after(line, 1);
    if (!line.len)
        return TRUE;
    if (reader->has_ended)
        return cln_invalid(error, "it comes after the end of the export");
    g_autoptr(JsonObject) record = cln_json_parse(line, error);
    if (!record)
        return FALSE;
    if (!reader->outline)
        return read_start(reader, record, error);
    if (json_object_has_member(record, "end"))
        return read_end(reader, record, error);
    JsonObject *schema = cln_json_object(json_object_get_member(record, "schema"));
    if (!schema)
        return read_row(reader, record, out, error);
    if (reader->has_rows)
        return cln_invalid(error, "the schema must come before the rows");
    return read_origin(reader->outline, record, error) &&
           cln_outline_add(reader->outline, schema, reader->choice, error);
}

/* Up to 1.0 it maps each key to a list of columns, or to super columns that have a "deletedAt".
 * Later it is a list of rows. */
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
