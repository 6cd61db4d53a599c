/* The statements set, del, incr and decr. */
#include "tools/shell/error.h"
#include "tools/shell/statements.h"

enum {
    MAX_READ_BACK = 100, /* columns that are checked in a deleted range */
};

#define ADVICE "; add \"timestamp N\" with a higher one"

/* Reading back. A server acknowledges a write even if it loses to a higher timestamp, such as one
 * from a client whose clock is fast. So if the shell chose the timestamp, it reads back what it
 * wrote. The check fails if a column has a timestamp in the future, but not if it has merely been
 * overwritten since. */

/* Returns FALSE, after a warning, if the read fails. That does not fail the statement. */
static gboolean read_back(ClnShell *shell, const ClnShellParent *parent, ClnSlicePredicate slice,
                          ClnShellPage *out)
{
    ClnThriftRequest request = cln_backend_request(shell, CLN_METHOD_GET_SLICE, parent);
    request.predicate = slice;
    request.predicate.count = MAX_READ_BACK;
    g_autoptr(GError) error = NULL;
    if (cln_backend_read(shell, &request, out, &error))
        return TRUE;
    g_prefix_error(&error, "warning: the write was acknowledged, but could not be read back: ");
    cln_shell_report(error);
    return FALSE;
}

/* Fails if a column's timestamp is in the future. One up to the statement's own @timestamp is
 * accepted, because that is ahead of the clock if the clock has been set back. */
static gboolean check_none_ahead(const GArray *found, gint64 timestamp, GError **error)
{
    gint64 now = MAX(g_get_real_time(), timestamp);
    for (guint i = 0; i < found->len; i++) {
        const ClnShellItem *item = &g_array_index(found, ClnShellItem, i);
        if (item->children && !check_none_ahead(item->children, timestamp, error))
            return FALSE;
        if (!item->children && item->timestamp > now)
            return cln_shell_fail(error, CLN_SHELL_NO_EFFECT,
                                  "the statement had no effect on column %s, whose timestamp "
                                  "%" G_GINT64_FORMAT " is ahead of this machine's clock" ADVICE,
                                  CLN_QUOTE(item->name), item->timestamp);
    }
    return TRUE;
}

/* Servers count a TTL from the start of the second in which the write arrives. */
static gboolean may_have_expired(const ClnShellParent *parent, const ClnShellItem *column)
{
    gint32 ttl = column->ttl ? column->ttl : parent->family->default_ttl;
    return ttl && g_get_real_time() / G_USEC_PER_SEC >= column->timestamp / G_USEC_PER_SEC + ttl;
}

static gboolean check_columns(ClnShell *shell, const ClnShellParent *parent, const GArray *columns,
                              GError **error)
{
    const ClnShellItem *first = &g_array_index(columns, ClnShellItem, 0);
    g_autofree ClnBytes *names = g_new(ClnBytes, columns->len);
    for (guint i = 0; i < columns->len; i++)
        names[i] = g_array_index(columns, ClnShellItem, i).name;
    g_auto(ClnShellPage) page = {0};
    if (!read_back(shell, parent, (ClnSlicePredicate){TRUE, names, columns->len}, &page))
        return TRUE;
    /* A missing column is only a warning. A read cannot tell an earlier tombstone with a higher
     * timestamp from a delete that came just after the write. */
    g_autoptr(GError) warning = NULL;
    if (page.items->len < columns->len && !may_have_expired(parent, first)) {
        g_set_error(&warning, CLN_SHELL_ERROR, CLN_SHELL_NO_EFFECT,
                    "warning: the row has only %u of the statement's %u columns; the rest were "
                    "deleted or expired at once, or a delete with a higher timestamp hides them",
                    page.items->len, columns->len);
        cln_shell_report(warning);
    }
    return check_none_ahead(page.items, first->timestamp, error);
}

static gboolean check_written(ClnShell *shell, const ClnShellParent *parent, const GArray *items,
                              GError **error)
{
    if (!cln_shell_parent_holds_super_columns(parent))
        return !items->len || check_columns(shell, parent, items, error);
    for (guint i = 0; i < items->len; i++) {
        const ClnShellItem *super = &g_array_index(items, ClnShellItem, i);
        if (!check_written(shell, &(ClnShellParent){parent->family, parent->key, super->name},
                           super->children, error))
            return FALSE;
    }
    return TRUE;
}

/* Writing */

/* Generated timestamps always increase, even if the clock is set back, so that the later of two
 * statements wins. */
static gint64 timestamp_for(ClnShell *shell, const ClnShellCommand *command)
{
    if (cln_shell_command_has(command, CLN_CLAUSE_TIMESTAMP))
        return command->timestamp;
    gint64 now = g_get_real_time();
    shell->last_timestamp = MAX(now, shell->last_timestamp + 1);
    return shell->last_timestamp;
}

typedef struct {
    GStringChunk *arena;
    gint64 timestamp;
    gint32 ttl;
} WriteOptions;

/* Two values for one name would share a timestamp, so the greater would win and not the later. */
static gboolean check_names_differ(const GArray *items, GError **error)
{
    g_autoptr(GHashTable) seen = cln_bytes_table_new();
    for (guint i = 0; i < items->len; i++) {
        ClnBytes *name = &g_array_index(items, ClnShellItem, i).name;
        if (!g_hash_table_add(seen, name))
            return cln_shell_refuse(error, "the name %s is given twice", CLN_QUOTE(*name));
    }
    return TRUE;
}

static gboolean add_entries(const WriteOptions *options, const ClnShellParent *parent,
                            const GArray *members, GArray *items, GError **error);

static gboolean add_item(const WriteOptions *options, const ClnShellParent *parent, ClnBytes name,
                         const ClnShellEntry *entry, GArray *items, GError **error)
{
    g_array_set_size(items, items->len + 1);
    ClnShellItem *item = &g_array_index(items, ClnShellItem, items->len - 1);
    *item = (ClnShellItem){name, .timestamp = options->timestamp, .ttl = options->ttl};
    if (cln_shell_parent_holds_super_columns(parent)) {
        item->children = cln_shell_items_new();
        return add_entries(options, &(ClnShellParent){parent->family, parent->key, name},
                           entry->members, item->children, error);
    }
    if (entry->members)
        return cln_shell_refuse(error, "a column holds one value, not names in braces; to store "
                                       "the braces as text, put them in quotes");
    return cln_literal_bytes(entry->value, cln_shell_family_value_type(parent->family, name),
                             CLN_ROLE_EXACT, options->arena, &item->value, error);
}

static gboolean add_entries(const WriteOptions *options, const ClnShellParent *parent,
                            const GArray *members, GArray *items, GError **error)
{
    if (!members)
        return cln_shell_refuse(error,
                                "a %s holds columns, not a value; write the path down to a column, "
                                "or give {name: value, ...}",
                                parent->super_column.data ? "super column" : "row");
    for (guint i = 0; i < members->len; i++) {
        const ClnShellEntry *entry = &g_array_index(members, ClnShellEntry, i);
        ClnBytes name;
        if (!cln_literal_bytes(entry->name, cln_shell_parent_name_type(parent), CLN_ROLE_EXACT,
                               options->arena, &name, error) ||
            !add_item(options, parent, name, entry, items, error))
            return FALSE;
    }
    return check_names_differ(items, error);
}

/* @items are either all columns or all super columns. */
static void encode_items(ClnMutationMap *map, const GArray *items)
{
    for (guint i = 0; i < items->len; i++) {
        const ClnShellItem *item = &g_array_index(items, ClnShellItem, i);
        if (item->children) {
            cln_mutation_map_begin_super(map, item->name);
            encode_items(map, item->children);
        } else {
            const ClnColumn column = {item->name, item->value, item->timestamp, item->ttl};
            cln_mutation_map_add_column(map, &column);
        }
    }
}

static gboolean mutate(ClnShell *shell, const ClnShellParent *parent, ClnMutationMap *map,
                       GError **error)
{
    ClnThriftRequest request = cln_backend_request(shell, CLN_METHOD_BATCH_MUTATE, parent);
    request.encoded = cln_mutation_map_finish(map);
    return cln_backend_call(shell, request, NULL, error);
}

gboolean cln_shell_set(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellTarget *target, GError **error)
{
    const ClnShellParent *parent = &target->parent;
    if (parent->family->is_counter)
        return cln_shell_refuse(error, "%s holds counters; change them with incr and decr",
                                CLN_QUOTE_TEXT(parent->family->name));
    ClnBytes name = cln_shell_target_only_name(target);
    if (target->has_slice && !name.data)
        return cln_shell_refuse(error, "set takes no range or list; to write several columns, "
                                       "give {name: value, ...}");

    WriteOptions options = {command->arena, timestamp_for(shell, command), (gint32)command->ttl};
    g_autoptr(GArray) items = cln_shell_items_new();
    if (!(name.data ? add_item(&options, parent, name, &command->assigned, items, error)
                    : add_entries(&options, parent, command->assigned.members, items, error)))
        return FALSE;
    g_auto(ClnMutationMap) map = {0};
    cln_mutation_map_begin_row(&map, parent->key, parent->family->name);
    if (parent->super_column.data)
        cln_mutation_map_begin_super(&map, parent->super_column);
    encode_items(&map, items);
    if (!mutate(shell, parent, &map, error))
        return FALSE;
    if (!cln_shell_command_has(command, CLN_CLAUSE_TIMESTAMP) &&
        !check_written(shell, parent, items, error))
        return FALSE;
    shell->printer->changed(CLN_SHELL_VERB_SET, parent, name, options.timestamp);
    return TRUE;
}

gboolean cln_shell_del(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellTarget *target, GError **error)
{
    const ClnShellParent *parent = &target->parent;
    gboolean has_timestamp = cln_shell_command_has(command, CLN_CLAUSE_TIMESTAMP);
    if (parent->family->is_counter && has_timestamp)
        return cln_shell_refuse(error, "%s holds counters, which have no timestamp",
                                CLN_QUOTE_TEXT(parent->family->name));
    if (target->has_slice && !target->slice.has_names && !shell->endpoint.api->is_v19)
        return cln_shell_needs_v19("way to delete a range", error);

    gint64 timestamp = timestamp_for(shell, command);
    ClnSlicePredicate slice = target->slice;
    slice.count = G_MAXINT32;
    g_auto(ClnMutationMap) map = {.has_counters = parent->family->is_counter};
    cln_mutation_map_begin_row(&map, parent->key, parent->family->name);
    cln_mutation_map_add_deletion(&map, parent->super_column, target->has_slice ? &slice : NULL,
                                  timestamp);
    if (!mutate(shell, parent, &map, error))
        return FALSE;
    g_auto(ClnShellPage) left = {0};
    if (!has_timestamp && !parent->family->is_counter && read_back(shell, parent, slice, &left) &&
        !check_none_ahead(left.items, timestamp, error))
        return FALSE;
    shell->printer->changed(CLN_SHELL_VERB_DEL, parent, cln_shell_target_only_name(target),
                            timestamp);
    return TRUE;
}

gboolean cln_shell_add(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellTarget *target, GError **error)
{
    const ClnShellParent *parent = &target->parent;
    if (!parent->family->is_counter)
        return cln_shell_refuse(error,
                                "%s holds no counters: its default_validation_class is not "
                                "CounterColumnType",
                                CLN_QUOTE_TEXT(parent->family->name));
    ClnBytes name = cln_shell_target_only_name(target);
    if (!name.data)
        return cln_shell_refuse(error, "%s takes the path of one counter",
                                cln_shell_verbs[command->verb].name);

    gint64 amount = command->verb == CLN_SHELL_VERB_INCR ? command->by : -command->by;
    guint8 value[sizeof amount];
    cln_put_be(value, (guint64)amount, sizeof value);
    ClnThriftRequest request = cln_backend_request(shell, CLN_METHOD_ADD, parent);
    request.counter = &(ClnColumn){name, cln_bytes(value, sizeof value)};
    if (!cln_backend_call(shell, request, NULL, error))
        return FALSE;
    shell->printer->added(parent, name, amount);
    return TRUE;
}
