#include "tools/shell/write.h"

#include "tools/shell/error.h"
#include "tools/shell/read-back.h"
#include "tools/shell/target.h"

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

static gboolean add_members(const WriteOptions *options, const ClnShellParent *parent,
                            const GArray *members, GArray *items, GError **error);

static gboolean add_item(const WriteOptions *options, const ClnShellParent *parent, ClnBytes name,
                         const ClnShellEntry *member, GArray *items, GError **error)
{
    g_array_set_size(items, items->len + 1);
    ClnShellItem *item = &g_array_index(items, ClnShellItem, items->len - 1);
    *item = (ClnShellItem){name, .timestamp = options->timestamp, .ttl = options->ttl};
    if (cln_shell_parent_holds_super_columns(parent)) {
        item->children = cln_shell_items_new();
        return add_members(options, &(ClnShellParent){parent->family, parent->key, name},
                           member->members, item->children, error);
    }
    if (member->members)
        return cln_shell_refuse(error, "a column holds one value, not names in braces; to store "
                                       "the braces as text, put them in quotes");
    return cln_literal_bytes(member->value, cln_shell_family_value_type(parent->family, name),
                             CLN_ROLE_EXACT, options->arena, &item->value, error);
}

static gboolean add_members(const WriteOptions *options, const ClnShellParent *parent,
                            const GArray *members, GArray *items, GError **error)
{
    if (!members)
        return cln_shell_refuse(error,
                                "a %s holds columns, not a value; write the path down to a column, "
                                "or give {name: value, ...}",
                                parent->super_column.data ? "super column" : "row");
    for (guint i = 0; i < members->len; i++) {
        const ClnShellEntry *member = &g_array_index(members, ClnShellEntry, i);
        ClnBytes name;
        if (!cln_literal_bytes(member->name, cln_shell_parent_name_type(parent), CLN_ROLE_EXACT,
                               options->arena, &name, error) ||
            !add_item(options, parent, name, member, items, error))
            return FALSE;
    }
    return check_names_differ(items, error);
}

gboolean cln_shell_set(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellFamily *family, GError **error)
{
    g_auto(ClnShellTarget) target = {0};
    if (!cln_shell_target_resolve_row(command, family, &target, error))
        return FALSE;
    if (family->is_counter)
        return cln_shell_refuse(error, "%s holds counters; change them with incr and decr",
                                CLN_QUOTE_TEXT(family->name));
    ClnBytes name = cln_shell_target_only_name(&target);
    if (target.has_names && !name.data)
        return cln_shell_refuse(error, "set takes no range or list; to write several columns, "
                                       "give {name: value, ...}");

    WriteOptions options = {command->arena, timestamp_for(shell, command), (gint32)command->ttl};
    g_autoptr(GArray) items = cln_shell_items_new();
    const ClnShellEntry *assigned = &command->assigned;
    if (!(name.data ? add_item(&options, &target.parent, name, assigned, items, error)
                    : add_members(&options, &target.parent, assigned->members, items, error)) ||
        !cln_backend_write(shell->backend, &target.parent, items, error))
        return FALSE;
    if (!cln_shell_command_has(command, CLN_CLAUSE_TIMESTAMP) &&
        !cln_shell_read_back_set(shell->backend, &target.parent, items, error))
        return FALSE;
    shell->printer->changed(CLN_SHELL_VERB_SET, &target.parent, name, options.timestamp);
    return TRUE;
}

gboolean cln_shell_del(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellFamily *family, GError **error)
{
    g_auto(ClnShellTarget) target = {0};
    if (family->is_counter && cln_shell_command_has(command, CLN_CLAUSE_TIMESTAMP))
        return cln_shell_refuse(error, "%s holds counters, which have no timestamp",
                                CLN_QUOTE_TEXT(family->name));
    gint64 timestamp = timestamp_for(shell, command);
    if (!cln_shell_target_resolve_row(command, family, &target, error) ||
        !cln_backend_remove(shell->backend, &target.parent, target.has_names ? &target.names : NULL,
                            timestamp, error))
        return FALSE;
    if (!cln_shell_command_has(command, CLN_CLAUSE_TIMESTAMP) && !family->is_counter &&
        !cln_shell_read_back_del(shell->backend, &target.parent, &target.names, timestamp, error))
        return FALSE;
    shell->printer->changed(CLN_SHELL_VERB_DEL, &target.parent, cln_shell_target_only_name(&target),
                            timestamp);
    return TRUE;
}

gboolean cln_shell_add(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellFamily *family, GError **error)
{
    g_auto(ClnShellTarget) target = {0};
    if (!family->is_counter)
        return cln_shell_refuse(error,
                                "%s holds no counters: its default_validation_class is not "
                                "CounterColumnType",
                                CLN_QUOTE_TEXT(family->name));
    if (!cln_shell_target_resolve_row(command, family, &target, error))
        return FALSE;
    ClnBytes name = cln_shell_target_only_name(&target);
    if (!name.data)
        return cln_shell_refuse(error, "%s takes the path of one counter",
                                cln_shell_verbs[command->verb].name);
    gint64 amount = command->verb == CLN_SHELL_VERB_INCR ? command->by : -command->by;
    if (!cln_backend_add(shell->backend, &target.parent, name, amount, error))
        return FALSE;
    shell->printer->added(&target.parent, name, amount);
    return TRUE;
}

gboolean cln_shell_truncate(ClnShell *shell, const ClnShellCommand *command,
                            const ClnShellFamily *family, GError **error)
{
    if (!cln_backend_truncate(shell->backend, family, error))
        return FALSE;
    shell->printer->altered(command, family->keyspace);
    return TRUE;
}
