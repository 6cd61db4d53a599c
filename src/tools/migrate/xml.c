#include "tools/migrate/xml.h"

#include "base/escape.h"

static void print_attribute(FILE *out, const char *name, const char *value)
{
    /* XML has no way to write most control characters. */
    g_autofree char *plain = cln_escape_plain(value);
    g_autofree char *escaped = g_markup_escape_text(plain, -1);
    fprintf(out, " %s=\"%s\"", name, escaped);
}

static void print_type(FILE *out, const char *name, JsonObject *def, const char *member)
{
    g_autofree char *type = cln_def_type(def, member);
    if (!g_str_equal(type, "BytesType") || g_str_equal(name, "CompareWith"))
        print_attribute(out, name, type);
}

static void print_column(FILE *out, JsonObject *def)
{
    g_auto(ClnArena) arena = {0};
    ClnBytes name = CLN_EMPTY;
    cln_json_read_bytes(json_object_get_member(def, "name"), "", &arena, &name, NULL);
    fputs("    <Column HexName=\"", out);
    cln_escape_hex(out, name);
    fputc('"', out);
    print_type(out, "ValueType", def, "validation_class");
    fputs(json_object_has_member(def, "index_type") ? " Indexed=\"true\"/>\n" : "/>\n", out);
}

/* Without its default TTL, which the classic API would give to columns that have none. */
static void print_family(FILE *out, const ClnShape *family)
{
    guint columns = cln_json_count(family->def, "column_metadata");
    const char *comment = cln_json_text_of(family->def, "comment");
    fputs("  <ColumnFamily", out);
    print_attribute(out, "Name", family->name);
    if (family->is_super)
        print_attribute(out, "ColumnType", "Super");
    print_type(out, "CompareWith", family->def, "comparator_type");
    if (family->is_super)
        print_type(out, "CompareSubcolumnsWith", family->def, "subcomparator_type");
    print_type(out, "KeyType", family->def, "key_validation_class");
    print_type(out, "ValueType", family->def, "default_validation_class");
    if (comment && *comment)
        print_attribute(out, "Comment", comment);
    fputs(columns ? ">\n" : "/>\n", out);
    for (guint i = 0; i < columns; i++)
        print_column(out, cln_json_object(cln_json_at(family->def, "column_metadata", i)));
    fputs(columns ? "  </ColumnFamily>\n" : "", out);
}

void cln_xml_print_families(const GPtrArray *families, FILE *out)
{
    const ClnShape *const *all = (const ClnShape *const *)families->pdata;
    for (guint i = 0; i < families->len; i++) {
        if (!i || all[i]->keyspace_def != all[i - 1]->keyspace_def) {
            fputs("<Keyspace", out);
            print_attribute(out, "Name", all[i]->keyspace);
            fputs(">\n", out);
        }
        print_family(out, all[i]);
        if (i + 1 == families->len || all[i]->keyspace_def != all[i + 1]->keyspace_def)
            fputs("</Keyspace>\n", out);
    }
}
