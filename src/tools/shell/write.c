#include "tools/shell/write.h"

#include "tools/shell/effect.h"
#include "tools/shell/failure.h"
#include "tools/shell/target.h"

/* Never the same twice, and never back with the clock: of two statements the later must win. */
static gint64 timestamp_for(ClnShell *shell, const ClnCommand *command)
{
    if (cln_command_has(command, CLN_CLAUSE_TIMESTAMP))
        return command->timestamp;
    gint64 now = g_get_real_time();
    shell->last_timestamp = MAX(now, shell->last_timestamp + 1);
    return shell->last_timestamp;
}

typedef struct {
    GStringChunk *arena;
    gint64 timestamp;
    gint32 ttl;
} Writer;

/* With one timestamp between them, the greater value would win, not the later. */
static gboolean check_names_differ(const GArray *items, GError **error)
{
    g_autoptr(GHashTable) seen = cln_bytes_table_new();
    for (guint i = 0; i < items->len; i++) {
        ClnBytes *name = &g_array_index(items, ClnItem, i).name;
        if (!g_hash_table_add(seen, name))
            return cln_shell_refuse(error, "the name %s is given twice", CLN_QUOTE(*name));
    }
    return TRUE;
}

static gboolean add_members(const Writer *writer, const ClnPlace *place, const GArray *members,
                            GArray *items, GError **error);

static gboolean add_item(const Writer *writer, const ClnPlace *place, ClnBytes name,
                         const ClnMember *member, GArray *items, GError **error)
{
    g_array_set_size(items, items->len + 1);
    ClnItem *item = &g_array_index(items, ClnItem, items->len - 1);
    *item = (ClnItem){name, .timestamp = writer->timestamp, .ttl = writer->ttl};
    if (cln_place_holds_super_columns(place)) {
        item->children = cln_items_new();
        return add_members(writer, &(ClnPlace){place->family, place->key, name}, member->members,
                           item->children, error);
    }
    if (member->members)
        return cln_shell_refuse(error, "a column holds one value, not names in braces; to store "
                                       "the braces as text, put them in quotes");
    return cln_literal_bytes(member->value, cln_family_info_values(place->family, name),
                             CLN_ROLE_EXACT, writer->arena, &item->value, error);
}

static gboolean add_members(const Writer *writer, const ClnPlace *place, const GArray *members,
                            GArray *items, GError **error)
{
    if (!members)
        return cln_shell_refuse(error,
                                "a %s holds columns, not a value; write the path down to a column, "
                                "or give {name: value, ...}",
                                place->super_column.data ? "super column" : "row");
    for (guint i = 0; i < members->len; i++) {
        const ClnMember *member = &g_array_index(members, ClnMember, i);
        ClnBytes name;
        if (!cln_literal_bytes(member->name, cln_place_names(place), CLN_ROLE_EXACT, writer->arena,
                               &name, error) ||
            !add_item(writer, place, name, member, items, error))
            return FALSE;
    }
    return check_names_differ(items, error);
}

gboolean cln_shell_set(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                       GError **error)
{
    g_auto(ClnTarget) target = {0};
    if (!cln_target_resolve_row(command, family, &target, error))
        return FALSE;
    if (family->is_counter)
        return cln_shell_refuse(error, "%s holds counters; change them with incr and decr",
                                CLN_QUOTE_TEXT(family->name));
    ClnBytes name = cln_target_only_name(&target);
    if (target.has_names && !name.data)
        return cln_shell_refuse(error, "set takes no range or list; to write several columns, "
                                       "give {name: value, ...}");

    Writer writer = {command->arena, timestamp_for(shell, command), (gint32)command->ttl};
    g_autoptr(GArray) items = cln_items_new();
    const ClnMember *assigned = &command->assigned;
    if (!(name.data ? add_item(&writer, &target.place, name, assigned, items, error)
                    : add_members(&writer, &target.place, assigned->members, items, error)) ||
        !shell->backend->write(shell->backend, &target.place, items, error))
        return FALSE;
    if (!cln_command_has(command, CLN_CLAUSE_TIMESTAMP) &&
        !cln_effect_check_set(shell->backend, &target.place, items, error))
        return FALSE;
    shell->view->changed(CLN_VERB_SET, &target.place, name, writer.timestamp);
    return TRUE;
}

gboolean cln_shell_del(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                       GError **error)
{
    g_auto(ClnTarget) target = {0};
    if (family->is_counter && cln_command_has(command, CLN_CLAUSE_TIMESTAMP))
        return cln_shell_refuse(error, "%s holds counters, which have no timestamp",
                                CLN_QUOTE_TEXT(family->name));
    gint64 timestamp = timestamp_for(shell, command);
    if (!cln_target_resolve_row(command, family, &target, error) ||
        !shell->backend->remove(shell->backend, &target.place,
                                target.has_names ? &target.names : NULL, timestamp, error))
        return FALSE;
    if (!cln_command_has(command, CLN_CLAUSE_TIMESTAMP) && !family->is_counter &&
        !cln_effect_check_del(shell->backend, &target.place, &target.names, timestamp, error))
        return FALSE;
    shell->view->changed(CLN_VERB_DEL, &target.place, cln_target_only_name(&target), timestamp);
    return TRUE;
}

gboolean cln_shell_add(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                       GError **error)
{
    g_auto(ClnTarget) target = {0};
    if (!family->is_counter)
        return cln_shell_refuse(error,
                                "%s holds no counters: its default_validation_class is not "
                                "CounterColumnType",
                                CLN_QUOTE_TEXT(family->name));
    if (!cln_target_resolve_row(command, family, &target, error))
        return FALSE;
    ClnBytes name = cln_target_only_name(&target);
    if (!name.data)
        return cln_shell_refuse(error, "%s takes the path of one counter",
                                cln_verbs[command->verb].name);
    gint64 amount = command->verb == CLN_VERB_INCR ? command->by : -command->by;
    if (!shell->backend->add(shell->backend, &target.place, name, amount, error))
        return FALSE;
    shell->view->added(&target.place, name, amount);
    return TRUE;
}

gboolean cln_shell_truncate(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                            GError **error)
{
    if (!shell->backend->truncate(shell->backend, family, error))
        return FALSE;
    shell->view->altered(command, family->keyspace);
    return TRUE;
}
