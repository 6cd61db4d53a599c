/* The printer for people. It prints each key, name and value as a literal that can be typed back.
 */
#include "base/escape.h"
#include "base/text-table.h"
#include "tools/shell/printer.h"
#include "tools/shell/tokens.h"

static void print_server(json_t *server)
{
    static const char *const rows[][2] = {{"Cluster name", "cluster_name"},
                                          {"API version", "api_version"},
                                          {"Partitioner", "partitioner"}};
    g_autoptr(ClnTextTable) table = cln_text_table_new();
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = cln_escape_plain(cln_json_get_string(server, rows[i][1]));
        cln_text_table_add(table, rows[i][0], text, NULL);
    }
    cln_text_table_print(table, stdout);
}

static void print_keyspaces(const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = cln_tokens_quote_name(names->pdata[i]);
        puts(name);
    }
}

static char *escape_class(const char *class_name)
{
    return class_name ? cln_escape_plain(class_name) : NULL;
}

/* The classic API tells so little about a family that all of them fit in one table. */
static void print_family_table(const GPtrArray *families)
{
    g_autoptr(ClnTextTable) table = cln_text_table_new();
    cln_text_table_add(table, "Column family", "Type", "Comparator", "Subcomparator", NULL);
    for (guint i = 0; i < families->len; i++) {
        const ClnShellFamily *family = families->pdata[i];
        g_autofree char *name = cln_tokens_quote_name(family->name);
        g_autofree char *outer = escape_class(family->comparator);
        g_autofree char *inner = escape_class(family->subcomparator);
        cln_text_table_add(table, name, inner ? "Super" : "Standard", outer, inner, NULL);
    }
    cln_text_table_print(table, stdout);
}

static void add_type(ClnTextTable *table, const char *label, const char *class_name,
                     const char *remark)
{
    g_autofree char *type = escape_class(class_name);
    g_autofree char *indented = g_strconcat("  ", label, NULL);
    g_autofree char *text = g_strconcat(type, remark, NULL);
    if (type)
        cln_text_table_add(table, indented, text, NULL);
}

static void print_family(const ClnShellFamily *family)
{
    g_autofree char *name = cln_tokens_quote_name(family->name);
    puts(name);
    g_autoptr(ClnTextTable) table = cln_text_table_new();
    add_type(table, "Keys", family->key_validator, NULL);
    add_type(table, family->subcomparator ? "Super columns" : "Names", family->comparator, NULL);
    add_type(table, "Names", family->subcomparator, NULL);
    add_type(table, "Values", family->validator, NULL);
    for (guint i = 0; i < family->n_columns; i++) {
        const ClnShellColumnDef *column = &family->columns[i];
        ClnCapture capture;
        FILE *out = cln_capture_begin(&capture);
        fputs("Values of ", out);
        cln_literal_print(out, cln_shell_family_name_type(family), column->name);
        g_autofree char *label = cln_capture_end(&capture);
        g_autofree char *index = column->index ? cln_tokens_quote_name(column->index) : NULL;
        g_autofree char *remark = index ? g_strconcat(", with the index ", index, NULL) : NULL;
        add_type(table, label, column->validator, remark);
    }
    g_autofree char *ttl = g_strdup_printf("%d s", family->default_ttl);
    if (family->default_ttl)
        cln_text_table_add(table, "  Default TTL", ttl, NULL);
    cln_text_table_print(table, stdout);
}

static void print_families(const char *keyspace G_GNUC_UNUSED, const GPtrArray *families)
{
    if (!families->len) {
        puts("0 column families");
    } else if (!((const ClnShellFamily *)families->pdata[0])->validator) {
        print_family_table(families);
    } else {
        for (guint i = 0; i < families->len; i++)
            print_family(families->pdata[i]);
    }
}

static void print_count(gint64 count)
{
    printf("%" G_GINT64_FORMAT "\n", count);
}

static void print_timestamp(const ClnShellFamily *family, gint64 timestamp)
{
    if (!family->is_counter)
        printf("  @%" G_GINT64_FORMAT, timestamp);
}

static void print_changed(ClnShellVerb verb, const ClnShellParent *parent, ClnBytes name,
                          gint64 timestamp)
{
    fputs(verb == CLN_SHELL_VERB_SET ? "Wrote to " : "Deleted from ", stdout);
    cln_shell_parent_print(stdout, parent, name);
    print_timestamp(parent->family, timestamp);
    putchar('\n');
}

static void print_added(const ClnShellParent *parent, ClnBytes name, gint64 amount)
{
    printf("Added %" G_GINT64_FORMAT " to ", amount);
    cln_shell_parent_print(stdout, parent, name);
    putchar('\n');
}

static void print_altered(const ClnShellCommand *command, const char *keyspace)
{
    static const char *const done[] = {[CLN_SHELL_VERB_TRUNCATE] = "Emptied",
                                       [CLN_SHELL_VERB_CREATE] = "Created",
                                       [CLN_SHELL_VERB_UPDATE] = "Updated",
                                       [CLN_SHELL_VERB_DROP] = "Dropped"};
    g_autofree char *name = cln_tokens_quote_name(command->family ? command->family : keyspace);
    printf("%s %s%s %s\n", done[command->verb],
           command->object == CLN_OBJECT_INDEX ? "an index of " : "",
           cln_shell_objects[command->family ? CLN_OBJECT_FAMILY : CLN_OBJECT_KEYSPACE], name);
}

static void print_total(gint64 count, const char *noun)
{
    printf("%" G_GINT64_FORMAT " %s%s\n", count, noun, count == 1 ? "" : "s");
}

static void print_time(const ClnType *type, ClnBytes value)
{
    g_autofree char *time = cln_shell_value_time(type, value);
    if (time)
        printf(" (%s)", time);
}

static void print_with_time(const ClnType *type, ClnBytes bytes)
{
    cln_literal_print(stdout, type, bytes);
    print_time(type, bytes);
}

static void begin_row(const ClnShellParent *parent, gint64 index G_GNUC_UNUSED)
{
    cln_shell_parent_print(stdout, parent, CLN_ABSENT);
    if (parent->super_column.data)
        print_time(parent->family->names, parent->super_column);
    putchar('\n');
}

static void print_branch(const char *indent, gboolean is_last, const ClnShellFamily *family,
                         const ClnShellItem *item, const ClnType *as)
{
    printf("%s%s", indent, is_last ? "└─ " : "├─ ");
    print_with_time(item->children ? family->names : cln_shell_family_name_type(family),
                    item->name);
    if (!item->children) {
        fputs(" = ", stdout);
        print_with_time(as ? as : cln_shell_family_value_type(family, item->name), item->value);
        print_timestamp(family, item->timestamp);
    }
    if (item->ttl)
        printf("  ttl %d", item->ttl);
    putchar('\n');
}

static void print_item(const ClnShellParent *parent, const ClnShellItem *item, const ClnType *as,
                       gint64 index G_GNUC_UNUSED, gboolean is_last)
{
    print_branch("", is_last, parent->family, item, as);
    for (guint i = 0; item->children && i < item->children->len; i++)
        print_branch(is_last ? "   " : "│  ", i + 1 == item->children->len, parent->family,
                     &g_array_index(item->children, ClnShellItem, i), as);
}

static void end_row(const ClnShellParent *parent, gint64 index, gint64 items)
{
    if (index == CLN_ONLY_ROW)
        print_total(items,
                    cln_shell_parent_holds_super_columns(parent) ? "super column" : "column");
}

static void end_list(gint64 rows)
{
    print_total(rows, "row");
}

const ClnShellPrinter cln_shell_tree_printer = {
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
};
