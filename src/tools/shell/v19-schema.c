/* An update replaces a whole definition, so each starts from the one that the server has now. */
#include "tools/shell/v19-schema.h"

#include "tools/shell/error.h"
#include "tools/shell/v19-attributes.h"
#include "tools/shell/v19-call.h"
#include "tools/shell/v19-replication.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(V19KsDef, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(V19CfDef, g_object_unref)

/* Reading */

gboolean cln_v19_list_keyspaces(ClnShellBackend *self, GPtrArray *out, GError **error)
{
    g_autoptr(GPtrArray) defs = g_ptr_array_new_with_free_func(g_object_unref);
    ClnCall19 call = cln_call19_begin(self, NULL);
    if (call.client)
        v19_cassandra_if_describe_keyspaces(call.client, &defs, &call.invalid, &call.error);
    for (guint i = 0; i < defs->len; i++)
        g_ptr_array_add(out, g_strdup(((V19KsDef *)defs->pdata[i])->name));
    return cln_call19_finish(&call, error);
}

static V19KsDef *fetch_keyspace(ClnShellBackend *self, const char *keyspace, GError **error)
{
    g_autoptr(V19KsDef) def = g_object_new(V19_TYPE_KS_DEF, NULL);
    ClnCall19 call = cln_call19_begin(self, NULL);
    if (call.client)
        v19_cassandra_if_describe_keyspace(call.client, &def, keyspace, &call.not_found,
                                           &call.invalid, &call.error);
    if (call.not_found) {
        cln_call19_finish(&call, NULL);
        cln_shell_no_keyspace(keyspace, error);
        return NULL;
    }
    return cln_call19_finish(&call, error) ? g_steal_pointer(&def) : NULL;
}

static V19CfDef *fetch_family(ClnShellBackend *self, const char *keyspace, const char *name,
                              GError **error)
{
    g_autoptr(V19KsDef) all = fetch_keyspace(self, keyspace, error);
    for (guint i = 0; all && i < all->cf_defs->len; i++) {
        V19CfDef *def = all->cf_defs->pdata[i];
        if (g_str_equal(def->name, name))
            return g_object_ref(def);
    }
    if (all)
        cln_shell_no_family(keyspace, name, error);
    return NULL;
}

static ClnBytes name_of(const V19ColumnDef *column)
{
    return column->name ? cln_bytes(column->name->data, column->name->len) : CLN_EMPTY;
}

static ClnShellFamily *to_family_info(const V19CfDef *def)
{
    ClnShellFamily *family = cln_shell_family_new(def->keyspace, def->name, def->comparator_type,
                                                  cln_v19_subcomparator(def));
    cln_shell_family_set_validators(family, def->key_validation_class,
                                    def->default_validation_class);
    family->default_ttl = def->default_time_to_live;
    for (guint i = 0; i < def->column_metadata->len; i++) {
        const V19ColumnDef *column = def->column_metadata->pdata[i];
        const char *index = column->index_name ? column->index_name : "";
        cln_shell_family_add_column(family, name_of(column), column->validation_class,
                                    column->__isset_index_type ? index : NULL);
    }
    return family;
}

gboolean cln_v19_list_families(ClnShellBackend *self, const char *keyspace, GPtrArray *out,
                               GError **error)
{
    g_autoptr(V19KsDef) def = fetch_keyspace(self, keyspace, error);
    for (guint i = 0; def && i < def->cf_defs->len; i++)
        g_ptr_array_add(out, to_family_info(def->cf_defs->pdata[i]));
    return def != NULL;
}

/* Changing */

/* Makes one of the system_ calls, which differ only in their argument. */
#define CHANGE(call, method, argument)                                                             \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autofree char *version = NULL;                                                           \
        if ((call).client)                                                                         \
            v19_cassandra_if_system_##method((call).client, &version, (argument), &(call).invalid, \
                                             &(call).disagreement, &(call).error);                 \
    }                                                                                              \
    G_STMT_END

static gboolean drop(ClnShellBackend *self, const char *keyspace, const char *family,
                     GError **error)
{
    ClnCall19 call = cln_call19_begin(self, family ? keyspace : NULL);
    if (family)
        CHANGE(call, drop_column_family, family);
    else
        CHANGE(call, drop_keyspace, keyspace);
    /* The connection may have lost the one that it chose. */
    g_clear_pointer(&((ClnBackend19 *)self)->keyspace, g_free);
    return cln_call19_finish(&call, error);
}

static gboolean alter_keyspace(ClnShellBackend *self, const char *keyspace,
                               const ClnShellCommand *command, GError **error)
{
    gboolean is_new = command->verb == CLN_SHELL_VERB_CREATE;
    g_autoptr(V19KsDef) def = is_new ? g_object_new(V19_TYPE_KS_DEF, "name", keyspace, NULL)
                                     : fetch_keyspace(self, keyspace, error);
    if (!def)
        return FALSE;
    def->__isset_replication_factor = FALSE;
    if (!cln_v19_set_attributes(G_OBJECT(def), command, error) ||
        !cln_v19_complete_replication(self, def, error))
        return FALSE;
    g_ptr_array_set_size(def->cf_defs, 0);
    ClnCall19 call = cln_call19_begin(self, NULL);
    if (is_new)
        CHANGE(call, add_keyspace, def);
    else
        CHANGE(call, update_keyspace, def);
    return cln_call19_finish(&call, error);
}

/* Returns what @def says of a column, to which it adds the column if it says nothing. */
static V19ColumnDef *column_of(V19CfDef *def, ClnBytes name)
{
    for (guint i = 0; i < def->column_metadata->len; i++) {
        if (cln_bytes_equal(name_of(def->column_metadata->pdata[i]), name))
            return def->column_metadata->pdata[i];
    }
    V19ColumnDef *column = cln_v19_column_new(def, name);
    g_ptr_array_add(def->column_metadata, column);
    def->__isset_column_metadata = TRUE;
    return column;
}

static gboolean edit_index(V19CfDef *def, const ClnShellCommand *command, GError **error)
{
    ClnBytes name;
    if (!cln_literal_bytes(command->indexed, cln_v19_column_names(def), CLN_ROLE_EXACT,
                           command->arena, &name, error))
        return FALSE;
    V19ColumnDef *column = column_of(def, name);
    gboolean is_wanted = command->verb == CLN_SHELL_VERB_CREATE;
    if (is_wanted == !!column->__isset_index_type)
        return cln_shell_refuse(error, "column %s of %s has %s", CLN_QUOTE(name),
                                CLN_QUOTE_TEXT(def->name),
                                is_wanted ? "an index already" : "no index");
    g_object_set(column, "index_type", V19_INDEX_TYPE_KEYS, "index_name", command->index, NULL);
    column->__isset_index_type = is_wanted;
    column->__isset_index_name = command->index != NULL;
    column->__isset_index_options = FALSE;
    return TRUE;
}

static gboolean alter_family(ClnShellBackend *self, const char *keyspace,
                             const ClnShellCommand *command, GError **error)
{
    gboolean is_index = command->object == CLN_OBJECT_INDEX;
    gboolean is_new = command->verb == CLN_SHELL_VERB_CREATE && !is_index;
    g_autoptr(V19CfDef) def =
        is_new ? g_object_new(V19_TYPE_CF_DEF, "keyspace", keyspace, "name", command->family, NULL)
               : fetch_family(self, keyspace, command->family, error);
    if (!def || !(is_index ? edit_index(def, command, error)
                           : cln_v19_set_attributes(G_OBJECT(def), command, error)))
        return FALSE;
    ClnCall19 call = cln_call19_begin(self, keyspace);
    if (is_new)
        CHANGE(call, add_column_family, def);
    else
        CHANGE(call, update_column_family, def);
    return cln_call19_finish(&call, error);
}

gboolean cln_v19_alter(ClnShellBackend *self, const char *keyspace, const ClnShellCommand *command,
                       GError **error)
{
    if (command->verb == CLN_SHELL_VERB_DROP && command->object != CLN_OBJECT_INDEX)
        return drop(self, keyspace, command->family, error);
    return command->family ? alter_family(self, keyspace, command, error)
                           : alter_keyspace(self, keyspace, command, error);
}
