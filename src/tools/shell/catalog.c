#include "tools/shell/catalog.h"

#include "tools/shell/error.h"
#include "tools/shell/schema.h"

struct ClnShellCatalog {
    ClnShellBackend *backend;
    GPtrArray *keyspaces; /* NULL until fetched */
    GHashTable *families; /* from a keyspace's name to an array of ClnShellFamily */
};

ClnShellCatalog *cln_shell_catalog_new(ClnShellBackend *backend)
{
    ClnShellCatalog *catalog = g_new0(ClnShellCatalog, 1);
    catalog->backend = backend;
    catalog->families =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return catalog;
}

void cln_shell_catalog_forget(ClnShellCatalog *catalog)
{
    g_clear_pointer(&catalog->keyspaces, g_ptr_array_unref);
    g_hash_table_remove_all(catalog->families);
}

void cln_shell_catalog_free(ClnShellCatalog *catalog)
{
    cln_shell_catalog_forget(catalog);
    g_hash_table_unref(catalog->families);
    g_free(catalog);
}

static int compare_strings(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_families(gconstpointer a, gconstpointer b)
{
    return strcmp((*(ClnShellFamily *const *)a)->name, (*(ClnShellFamily *const *)b)->name);
}

const GPtrArray *cln_shell_catalog_keyspaces(ClnShellCatalog *catalog, GError **error)
{
    if (catalog->keyspaces)
        return catalog->keyspaces;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!cln_backend_list_keyspaces(catalog->backend, names, error))
        return NULL;
    g_ptr_array_sort(names, compare_strings);
    catalog->keyspaces = g_steal_pointer(&names);
    return catalog->keyspaces;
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

const GPtrArray *cln_shell_catalog_families(ClnShellCatalog *catalog, const char *keyspace,
                                            GError **error)
{
    GPtrArray *families = g_hash_table_lookup(catalog->families, keyspace);
    if (families)
        return families;
    families = g_ptr_array_new_with_free_func(cln_shell_family_free);
    if (cln_backend_list_families(catalog->backend, keyspace, families, error)) {
        g_ptr_array_sort(families, compare_families);
        g_hash_table_insert(catalog->families, g_strdup(keyspace), families);
        return families;
    }
    g_ptr_array_unref(families);
    gboolean is_unknown = error && g_error_matches(*error, CLN_SHELL_ERROR, CLN_SHELL_REFUSED);
    const GPtrArray *known = is_unknown ? cln_shell_catalog_keyspaces(catalog, NULL) : NULL;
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

const ClnShellFamily *cln_shell_catalog_family(ClnShellCatalog *catalog, const char *keyspace,
                                               const char *name, GError **error)
{
    const ClnShellFamily *family = find(g_hash_table_lookup(catalog->families, keyspace), name);
    if (family)
        return family;
    /* The family may have been created since the keyspace was cached. */
    g_hash_table_remove(catalog->families, keyspace);
    const GPtrArray *families = cln_shell_catalog_families(catalog, keyspace, error);
    family = find(families, name);
    if (family || !families)
        return family;
    cln_shell_no_family(keyspace, name, error);
    for (guint i = 0; i < families->len; i++)
        hint_at_case(error, name, ((ClnShellFamily *)families->pdata[i])->name);
    return NULL;
}
