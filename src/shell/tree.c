/* Results for people. Every key, name and value is spelt as it would be typed. */
#include "base/table.h"
#include "shell/escape.h"
#include "shell/tokens.h"
#include "shell/view.h"

static void print_server(const ClnServerInfo *server)
{
    g_autoptr(ClnTable) table = cln_table_new();
    g_autofree char *name = cln_escape_plain(server->cluster_name);
    g_autofree char *version = cln_escape_plain(server->api_version);
    g_autofree char *partitioner = cln_escape_plain(server->partitioner);
    cln_table_add(table, "Cluster name", name, NULL);
    cln_table_add(table, "API version", version, NULL);
    cln_table_add(table, "Partitioner", partitioner, NULL);
    cln_table_print(table, stdout);
}

static void print_keyspaces(const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = cln_tokens_spell_name(names->pdata[i]);
        puts(name);
    }
}

static char *spell_class(const char *class_name)
{
    return class_name ? cln_escape_plain(cln_notation_short_name(class_name)) : NULL;
}

static void print_families(const char *keyspace G_GNUC_UNUSED, const GPtrArray *families)
{
    g_autoptr(ClnTable) table = cln_table_new();
    cln_table_add(table, "Column family", "Type", "Comparator", "Subcomparator", NULL);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamilyInfo *family = families->pdata[i];
        g_autofree char *name = cln_tokens_spell_name(family->name);
        g_autofree char *outer = spell_class(family->comparator);
        g_autofree char *inner = spell_class(family->subcomparator);
        cln_table_add(table, name, inner ? "Super" : "Standard", outer, inner, NULL);
    }
    cln_table_print(table, stdout);
}

static void print_count(gint64 count)
{
    printf("%" G_GINT64_FORMAT "\n", count);
}

static void print_changed(ClnVerb verb, const ClnPlace *place, ClnBytes name, gint64 timestamp)
{
    fputs(verb == CLN_VERB_SET ? "Wrote to " : "Deleted from ", stdout);
    cln_place_print(stdout, place, name);
    printf("  @%" G_GINT64_FORMAT "\n", timestamp);
}

static void print_total(gint64 count, const char *noun)
{
    printf("%" G_GINT64_FORMAT " %s%s\n", count, noun, count == 1 ? "" : "s");
}

static void print_time(const ClnShown *shown)
{
    if (shown->time)
        printf(" (%s)", shown->time);
}

static void print_with_time(const ClnNotation *notation, ClnBytes bytes)
{
    g_auto(ClnShown) shown = notation->show(bytes);
    cln_literal_print_shown(stdout, &shown, bytes);
    print_time(&shown);
}

static void begin_row(const ClnPlace *place, gint64 index G_GNUC_UNUSED)
{
    cln_place_print(stdout, place, CLN_ABSENT);
    if (place->super_column.data) {
        g_auto(ClnShown) shown = place->family->names->show(place->super_column);
        print_time(&shown);
    }
    putchar('\n');
}

static void print_branch(const char *indent, gboolean is_last, const ClnItem *item,
                         const ClnNotation *names, const ClnNotation *values)
{
    printf("%s%s", indent, is_last ? "└─ " : "├─ ");
    print_with_time(names, item->name);
    if (!item->children) {
        fputs(" = ", stdout);
        print_with_time(values, item->value);
        printf("  @%" G_GINT64_FORMAT, item->timestamp);
    }
    putchar('\n');
}

static void print_item(const ClnPlace *place, const ClnItem *item, const ClnNotation *values,
                       gint64 index G_GNUC_UNUSED, gboolean is_last)
{
    print_branch("", is_last, item, cln_place_names(place), values);
    for (guint i = 0; item->children && i < item->children->len; i++)
        print_branch(is_last ? "   " : "│  ", i + 1 == item->children->len,
                     &g_array_index(item->children, ClnItem, i), place->family->subnames, values);
}

static void end_row(const ClnPlace *place, gint64 index, gint64 items)
{
    if (index == CLN_ONLY_ROW)
        print_total(items, cln_place_holds_super_columns(place) ? "super column" : "column");
}

static void end_list(gint64 rows)
{
    print_total(rows, "row");
}

/* Every line is whole already. */
static void abandon(void)
{
}

const ClnView cln_tree_view = {
    .server = print_server,
    .keyspaces = print_keyspaces,
    .families = print_families,
    .count = print_count,
    .changed = print_changed,
    .begin_row = begin_row,
    .item = print_item,
    .end_row = end_row,
    .end_list = end_list,
    .abandon = abandon,
};
