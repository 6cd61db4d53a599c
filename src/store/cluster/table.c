#include "store/cluster/table.h"

#include <stdatomic.h>

#include "base/quoting.h"

/* Longer than any cas takes, and short enough that a guard does not keep a deleted row in scans. */
#define GUARD_SECONDS "600"

enum {
    FIRST_SUPER_WIDTH = 8,
};

ClnTable *cln_table_new(const ClnLayout *layout)
{
    ClnTable *table = g_new0(ClnTable, 1);
    table->layout = layout;
    table->super_width = FIRST_SUPER_WIDTH;
    return table;
}

static void free_statements(ClnStatement *_Atomic *slots, gsize size)
{
    for (gsize i = 0; i < size / sizeof *slots; i++) {
        if (slots[i])
            cln_statement_unref(slots[i]);
    }
}

void cln_table_free(ClnTable *table)
{
    free_statements((gpointer)table->on_rows, sizeof table->on_rows);
    free_statements((gpointer)table->on_ring, sizeof table->on_ring);
    g_free(table);
}

/* Texts */

typedef struct {
    GString *out;
    const ClnLayout *layout;
    guint level; /* of the names that the statement is about */
} Text;

/* In @pattern, $t is the table, $k its key, $v its value, $s its first clustering column, and $n
 * the one at the text's level. */
static void say(const Text *text, const char *pattern)
{
    const ClnLayout *layout = text->layout;
    for (const char *at = pattern; *at; at++) {
        if (*at != '$')
            g_string_append_c(text->out, *at);
        else if (*++at == 't')
            cln_layout_append_table(text->out, layout);
        else if (*at == 'k' || *at == 'v')
            cln_append_quoted(text->out, *at == 'k' ? layout->key.name : layout->value.name, '"');
        else
            cln_append_quoted(text->out, layout->names[*at == 's' ? 0 : text->level].name, '"');
    }
}

static void say_select(const Text *text, gboolean with_values)
{
    const ClnLayout *layout = text->layout;
    say(text, "SELECT ");
    for (guint level = text->level; level < layout->depth; level++) {
        gboolean is_spelled = layout->names[level].holds_sort_keys;
        if (!is_spelled || level + 1 < layout->depth)
            say(&(Text){text->out, layout, level}, "$n, ");
        if (is_spelled)
            g_string_append_printf(text->out, "%s, ", cln_spelling_columns[level]);
    }
    say(text, with_values ? "WRITETIME($v), $v, TTL($v) FROM $t" : "WRITETIME($v) FROM $t");
}

static void say_update(const Text *text, const char *pattern)
{
    say(text, pattern);
    for (guint level = 0; level < text->layout->depth; level++) {
        if (text->layout->names[level].holds_sort_keys)
            g_string_append_printf(text->out, ", %s = ?", cln_spelling_columns[level]);
    }
}

static void say_verb(const Text *text, ClnVerb verb)
{
    if (verb == CLN_SELECT_CELLS || verb == CLN_SELECT_NAMES)
        say_select(text, verb == CLN_SELECT_CELLS);
    else if (verb == CLN_PUT_CELL)
        say_update(text, "UPDATE $t USING TTL ? AND TIMESTAMP ? SET $v = ?");
    else if (verb == CLN_PUT_CELL_NOW)
        say_update(text, "UPDATE $t USING TTL ? SET $v = ?");
    else if (verb == CLN_ADD_TO_CELL)
        say(text, "UPDATE $t SET $v = $v + ?");
    else if (verb == CLN_DELETE_CELLS)
        say(text, text->layout->value.type->is_counter ? "DELETE FROM $t"
                                                       : "DELETE FROM $t USING TIMESTAMP ?");
    else if (verb == CLN_EXPECT_CELL)
        say(text, "UPDATE $t SET $v = ?");
    else if (verb == CLN_SELECT_GUARD)
        say(text, "SELECT DISTINCT " CLN_GUARD_COLUMN " FROM $t");
    else
        say(text, "UPDATE $t USING TTL " GUARD_SECONDS " SET " CLN_GUARD_COLUMN " = ?");
}

/* CQL compares values, whatever the order in which a table has them. */
static void say_where(const Text *text, ClnSpread spread)
{
    gboolean is_descending = text->layout->names[text->level].is_descending;
    say(text, text->level ? " WHERE $k = ? AND $s = ?" : " WHERE $k = ?");
    if (spread >= CLN_SPREAD_ONE) {
        say(text, spread == CLN_SPREAD_ONE ? " AND $n = ?" : " AND $n IN ?");
        return;
    }
    if (spread & CLN_SPREAD_FROM)
        say(text, is_descending ? " AND $n <= ?" : " AND $n >= ?");
    if (spread & CLN_SPREAD_TO)
        say(text, is_descending ? " AND $n >= ?" : " AND $n <= ?");
}

/* Of two threads that make one statement, the second takes the first one's. */
static ClnStatement *keep(ClnStatement *_Atomic *slot, const GString *text)
{
    ClnStatement *made = cln_statement_new(cln_bytes(text->str, text->len), NULL), *first = NULL;
    if (atomic_compare_exchange_strong(slot, &first, made))
        return made;
    cln_statement_unref(made);
    return first;
}

static ClnStatement *on_rows(ClnTable *table, ClnVerb verb, ClnSpread spread, guint level,
                             gboolean reversed)
{
    ClnStatement *_Atomic *slot = &table->on_rows[verb][spread][level][reversed ? 1 : 0];
    if (G_LIKELY(*slot))
        return *slot;
    g_autoptr(GString) out = g_string_new(NULL);
    Text text = {out, table->layout, level};
    say_verb(&text, verb);
    say_where(&text, spread);
    if (reversed)
        say(&text,
            table->layout->names[0].is_descending ? " ORDER BY $s ASC" : " ORDER BY $s DESC");
    if (verb == CLN_EXPECT_CELL)
        say(&text, " IF $v = ?");
    if (verb == CLN_RENEW_GUARD)
        say(&text, " IF " CLN_GUARD_COLUMN " = ?");
    return keep(slot, out);
}

ClnStatement *cln_table_scan(ClnTable *table, ClnFinding finding, gboolean has_start,
                             gboolean includes_start, gboolean has_end)
{
    ClnStatement *_Atomic *slot = &table->on_ring[finding][has_start][includes_start][has_end];
    if (*slot)
        return *slot;
    const char *terms[] = {!has_start       ? NULL
                           : includes_start ? "TOKEN($k) >= ?"
                                            : "TOKEN($k) > ?",
                           has_end ? "TOKEN($k) <= ?" : NULL,
                           finding >= CLN_FIND_BY_NAME ? "$n = ?" : NULL,
                           finding == CLN_FIND_BY_VALUE ? "$v = ?" : NULL};
    g_autoptr(GString) out = g_string_new(NULL);
    Text text = {out, table->layout};
    say(&text, finding == CLN_FIND_ALL ? "SELECT DISTINCT $k FROM $t" : "SELECT $k FROM $t");
    for (gsize i = 0, said = 0; i < G_N_ELEMENTS(terms); i++) {
        if (terms[i]) {
            say(&text, said++ ? " AND " : " WHERE ");
            say(&text, terms[i]);
        }
    }
    say(&text, finding == CLN_FIND_ALL ? "" : " ALLOW FILTERING");
    return keep(slot, out);
}

/* Values */

static ClnBytes clustering_at(const ClnBinding *binding, guint level, ClnBytes name)
{
    if (!binding->table->layout->names[level].holds_sort_keys)
        return name;
    const ClnFamily *family = binding->parent.family;
    g_auto(ClnBuffer) key = {0};
    cln_type_append_key(level ? family->subcomparator : family->comparator, name, &key);
    return cln_arena_keep(binding->arena, cln_buffer_bytes(&key));
}

ClnBinding cln_binding_start(ClnTable *table, ClnParent parent, ClnArena *arena)
{
    ClnBinding binding = {table, parent, .arena = arena};
    if (parent.super.data)
        binding.super = clustering_at(&binding, 0, parent.super);
    cln_binding_restart(&binding);
    return binding;
}

void cln_binding_restart(ClnBinding *binding)
{
    binding->bound = (ClnBoundValues){cln_arena_new(binding->arena, ClnBytes, CLN_MOST_VALUES)};
}

static guint level_of(const ClnBinding *binding)
{
    return binding->parent.super.data ? 1 : 0;
}

void cln_bind_number(ClnBinding *binding, gint64 number, gsize width)
{
    guint8 *bytes = cln_arena_alloc(binding->arena, width);
    cln_put_be(bytes, (guint64)number, width);
    cln_bind(binding, cln_bytes(bytes, width));
}

void cln_bind_spellings(ClnBinding *binding, ClnBytes name)
{
    const ClnLayout *layout = binding->table->layout;
    for (guint level = 0; level < layout->depth; level++) {
        if (layout->names[level].holds_sort_keys)
            cln_bind(binding, level < level_of(binding) ? binding->parent.super : name);
    }
}

ClnBytes cln_binding_clustering(const ClnBinding *binding, ClnBytes name)
{
    return clustering_at(binding, level_of(binding), name);
}

static void bind_parent(ClnBinding *binding, ClnBytes key)
{
    cln_bind(binding, key);
    if (binding->parent.super.data)
        cln_bind(binding, binding->super);
}

ClnSpread cln_bind_range(ClnBinding *binding, ClnBytes key, ClnRange names)
{
    bind_parent(binding, key);
    if (names.low.len)
        cln_bind(binding, cln_binding_clustering(binding, names.low));
    if (cln_range_is_one_name(names))
        return CLN_SPREAD_ONE;
    if (names.high.len)
        cln_bind(binding, cln_binding_clustering(binding, names.high));
    return (names.low.len ? CLN_SPREAD_FROM : 0) | (names.high.len ? CLN_SPREAD_TO : 0);
}

ClnSpread cln_bind_list(ClnBinding *binding, ClnBytes key, const ClnRange *names, guint count)
{
    g_auto(ClnBuffer) list = {0};
    cln_native_int(&list, count);
    for (guint i = 0; i < count; i++)
        cln_native_bytes(&list, cln_binding_clustering(binding, names[i].low));
    bind_parent(binding, key);
    cln_bind(binding, cln_arena_keep(binding->arena, cln_buffer_bytes(&list)));
    return CLN_SPREAD_LIST;
}

ClnBoundStatement cln_binding_end(const ClnBinding *binding, ClnVerb verb, ClnSpread spread,
                                  gboolean reversed)
{
    return (ClnBoundStatement){on_rows(binding->table, verb, spread, level_of(binding), reversed),
                               binding->bound};
}
