#include "tools/shell/catalog.h"

#include "tools/shell/error.h"

void cln_shell_catalog_forget(ClnShell *shell)
{
    g_clear_pointer(&shell->keyspaces, g_ptr_array_unref);
    g_hash_table_remove_all(shell->families);
    cln_arena_clear(&shell->family_arena);
}

static int compare_strings(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_families(gconstpointer a, gconstpointer b)
{
    return strcmp((*(ClnShellFamily *const *)a)->name, (*(ClnShellFamily *const *)b)->name);
}

const GPtrArray *cln_shell_catalog_keyspaces(ClnShell *shell, GError **error)
{
    if (shell->keyspaces)
        return shell->keyspaces;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    ClnValue result;
    if (!cln_backend_call(shell, (ClnThriftRequest){CLN_METHOD_DESCRIBE_KEYSPACES}, &result, error))
        return NULL;
    if (!cln_def_read_keyspace_names(shell->endpoint.api, result, names, error))
        return NULL;
    g_ptr_array_sort(names, compare_strings);
    shell->keyspaces = g_steal_pointer(&names);
    return shell->keyspaces;
}

json_t *cln_shell_fetch_keyspace(ClnShell *shell, const char *keyspace, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_DESCRIBE_KEYSPACE, keyspace};
    ClnValue result;
    if (!cln_backend_call(shell, request, &result, error))
        return NULL;
    if (!shell->endpoint.api->is_v19)
        return cln_def_read_classic(result, keyspace, error);
    return cln_def_read(&result, cln_ks_def_fields, CLN_DEF_ALL);
}

static gboolean fetch_families(ClnShell *shell, const char *keyspace, GPtrArray *out,
                               GError **error)
{
    json_auto_t *keyspace_def = cln_shell_fetch_keyspace(shell, keyspace, error);
    for (guint i = 0; i < cln_json_count(keyspace_def, "cf_defs"); i++) {
        const json_t *def = cln_json_at(keyspace_def, "cf_defs", i);
        if (!cln_json_get_string(def, "name"))
            return cln_shell_fail(error, CLN_SHELL_CONNECTION, "a column family has no name");
        g_ptr_array_add(
            out, cln_shell_family_new(keyspace, def, shell->endpoint.api, &shell->family_arena));
    }
    return keyspace_def != NULL;
}

/* Adds a hint to @error if @written differs from @known only in letter case. */
static void hint_at_case(GError **error, const char *written, const char *known)
{
    if (!error || g_str_equal(written, known) || g_ascii_strcasecmp(written, known) != 0)
        return;
    char *message = g_strdup_printf("%s (letter case matters: there is %s)", (*error)->message,
                                    CLN_QUOTE_TEXT(known));
    g_free((*error)->message);
    (*error)->message = message;
}

const GPtrArray *cln_shell_catalog_families(ClnShell *shell, const char *keyspace, GError **error)
{
    GPtrArray *families = g_hash_table_lookup(shell->families, keyspace);
    if (families)
        return families;
    families = g_ptr_array_new();
    if (fetch_families(shell, keyspace, families, error)) {
        g_ptr_array_sort(families, compare_families);
        g_hash_table_insert(shell->families, g_strdup(keyspace), families);
        return families;
    }
    g_ptr_array_unref(families);
    gboolean is_unknown = error && g_error_matches(*error, CLN_SHELL_ERROR, CLN_SHELL_REFUSED);
    const GPtrArray *known = is_unknown ? cln_shell_catalog_keyspaces(shell, NULL) : NULL;
    for (guint i = 0; known && i < known->len; i++)
        hint_at_case(error, keyspace, known->pdata[i]);
    return NULL;
}

static const ClnShellFamily *find(const GPtrArray *families, const char *name)
{
    for (guint i = 0; families && i < families->len; i++) {
        const ClnShellFamily *family = families->pdata[i];
        if (g_str_equal(family->name, name))
            return family;
    }
    return NULL;
}

const ClnShellFamily *cln_shell_catalog_family(ClnShell *shell, const char *keyspace,
                                               const char *name, GError **error)
{
    const ClnShellFamily *family = find(g_hash_table_lookup(shell->families, keyspace), name);
    if (family)
        return family;
    /* The family may have been created since the keyspace was cached. */
    g_hash_table_remove(shell->families, keyspace);
    const GPtrArray *families = cln_shell_catalog_families(shell, keyspace, error);
    family = find(families, name);
    if (family || !families)
        return family;
    cln_shell_no_family(keyspace, name, error);
    for (guint i = 0; i < families->len; i++)
        hint_at_case(error, name, ((ClnShellFamily *)families->pdata[i])->name);
    return NULL;
}
