/* Results for programs: one JSON object, on one line, for each statement. */
#include "base/escape.h"
#include "model/composite.h"
#include "tools/shell/view.h"

/* @lead is the JSON that comes before the string. */
static void print_string(const char *lead, const char *text)
{
    fputs(lead, stdout);
    cln_escape_json(stdout, cln_bytes_of(text));
}

static void print_value(const ClnNotation *notation, const ClnShown *shown, ClnBytes bytes);

static void print_parts(const ClnType *whole, const GArray *parts)
{
    gboolean is_dynamic = whole->kind == CLN_TYPE_DYNAMIC;
    for (guint i = 0; i < parts->len; i++) {
        const ClnPart *part = &g_array_index(parts, ClnPart, i);
        const ClnNotation *notation = cln_notation_for_type(part->type);
        g_auto(ClnShown) shown = cln_notation_show(notation, part->value);
        putchar(i ? ',' : '[');
        if (is_dynamic) {
            print_string("{\"type\":", part->type->name);
            fputs(",\"value\":", stdout);
        }
        print_value(notation, &shown, part->value);
        if (is_dynamic)
            putchar('}');
    }
    putchar(']');
}

static void print_value(const ClnNotation *notation, const ClnShown *shown, ClnBytes bytes)
{
    switch (shown->form) {
    case CLN_FORM_HEX:
        fputs("{\"hex\":\"", stdout);
        cln_escape_hex(stdout, bytes);
        fputs("\"}", stdout);
        break;
    case CLN_FORM_TEXT:
        cln_escape_json(stdout, bytes);
        break;
    case CLN_FORM_NUMBER:
        fputs(shown->word, stdout);
        break;
    case CLN_FORM_WORD:
    case CLN_FORM_QUOTED:
        print_string("", shown->word);
        break;
    case CLN_FORM_PARTS:
        print_parts(notation->composite, shown->parts);
        break;
    }
}

/* Prints a member and, where its value holds a time, a second one with that. */
static void print_typed(const char *lead, const char *member, const ClnNotation *notation,
                        ClnBytes bytes)
{
    g_auto(ClnShown) shown = cln_notation_show(notation, bytes);
    printf("%s\"%s\":", lead, member);
    print_value(notation, &shown, bytes);
    if (shown.time)
        printf(",\"%s_time\":\"%s\"", member, shown.time);
}

static void print_server(const ClnServerInfo *server)
{
    print_string("{\"cluster_name\":", server->cluster_name);
    print_string(",\"api_version\":", server->api_version);
    print_string(",\"partitioner\":", server->partitioner);
    puts("}");
}

static void print_keyspaces(const GPtrArray *names)
{
    fputs("{\"keyspaces\":[", stdout);
    for (guint i = 0; i < names->len; i++)
        print_string(i ? "," : "", names->pdata[i]);
    puts("]}");
}

static void print_validators(const ClnFamilyInfo *family)
{
    print_string(",\"key_validator\":", family->key_validator);
    print_string(",\"validator\":", family->validator);
    printf(",\"default_ttl\":%d,\"columns\":[", family->default_ttl);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnInfo *column = &g_array_index(family->columns, ClnColumnInfo, i);
        print_typed(i ? ",{" : "{", "name", cln_family_info_names(family),
                    cln_buffer_bytes(&column->name));
        print_string(",\"validator\":", column->validator);
        if (column->index)
            print_string(",\"index\":", column->index);
        putchar('}');
    }
    putchar(']');
}

static void print_families(const char *keyspace, const GPtrArray *families)
{
    print_string("{\"keyspace\":", keyspace);
    fputs(",\"families\":{", stdout);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamilyInfo *family = families->pdata[i];
        print_string(i ? "," : "", family->name);
        print_string(":{\"type\":", family->subcomparator ? "Super" : "Standard");
        print_string(",\"comparator\":", family->comparator);
        if (family->subcomparator)
            print_string(",\"subcomparator\":", family->subcomparator);
        if (family->validator)
            print_validators(family);
        putchar('}');
    }
    puts("}}");
}

static void print_count(gint64 count)
{
    printf("{\"count\":%" G_GINT64_FORMAT "}\n", count);
}

static void begin_place(const ClnPlace *place)
{
    print_typed("{", "key", place->family->keys, place->key);
    if (place->super_column.data)
        print_typed(",", "super_column", place->family->names, place->super_column);
}

static void print_timestamp(const ClnFamilyInfo *family, gint64 timestamp)
{
    if (!family->is_counter)
        printf(",\"timestamp\":%" G_GINT64_FORMAT, timestamp);
}

static void print_changed(ClnVerb verb G_GNUC_UNUSED, const ClnPlace *place, ClnBytes name,
                          gint64 timestamp)
{
    begin_place(place);
    if (name.data)
        print_typed(",", "name", cln_place_names(place), name);
    print_timestamp(place->family, timestamp);
    puts("}");
}

static void print_added(const ClnPlace *place, ClnBytes name, gint64 amount)
{
    begin_place(place);
    print_typed(",", "name", cln_place_names(place), name);
    printf(",\"added\":%" G_GINT64_FORMAT "}\n", amount);
}

static void print_altered(const ClnCommand *command, const char *keyspace)
{
    print_string("{\"keyspace\":", keyspace);
    if (command->family)
        print_string(",\"family\":", command->family);
    puts("}");
}

static void begin_row(const ClnPlace *place, gint64 index)
{
    if (index != CLN_ONLY_ROW)
        fputs(index ? "," : "{\"rows\":[", stdout);
    begin_place(place);
    fputs(",\"columns\":[", stdout);
}

static void print_column(const ClnFamilyInfo *family, const ClnItem *column, const ClnNotation *as,
                         gint64 index)
{
    print_typed(index ? ",{" : "{", "name", cln_family_info_names(family), column->name);
    print_typed(",", "value", as ? as : cln_family_info_values(family, column->name),
                column->value);
    print_timestamp(family, column->timestamp);
    if (column->ttl)
        printf(",\"ttl\":%d", column->ttl);
    putchar('}');
}

static void print_item(const ClnPlace *place, const ClnItem *item, const ClnNotation *as,
                       gint64 index, gboolean is_last G_GNUC_UNUSED)
{
    if (!item->children) {
        print_column(place->family, item, as, index);
        return;
    }
    print_typed(index ? ",{" : "{", "name", cln_place_names(place), item->name);
    fputs(",\"columns\":[", stdout);
    for (guint i = 0; i < item->children->len; i++)
        print_column(place->family, &g_array_index(item->children, ClnItem, i), as, i);
    fputs("]}", stdout);
}

static void end_row(const ClnPlace *place G_GNUC_UNUSED, gint64 index, gint64 items G_GNUC_UNUSED)
{
    fputs(index == CLN_ONLY_ROW ? "]}\n" : "]}", stdout);
}

static void end_list(gint64 rows)
{
    puts(rows ? "]}" : "{\"rows\":[]}");
}

/* The brackets stay open, so that no program takes a part for the whole. */
static void abandon(void)
{
    putchar('\n');
}

const ClnView cln_json_view = {
    .server = print_server,
    .keyspaces = print_keyspaces,
    .families = print_families,
    .count = print_count,
    .changed = print_changed,
    .added = print_added,
    .altered = print_altered,
    .begin_row = begin_row,
    .item = print_item,
    .end_row = end_row,
    .end_list = end_list,
    .abandon = abandon,
};
