#include "loader.h"

#include <gmodule.h>
#include <string.h>

#include "base/error.h"

static gsize length_without_type(const char *name, gsize len)
{
    const gsize suffix = strlen("Type");
    return len > suffix && !g_ascii_strncasecmp(name + len - suffix, "Type", suffix) ? len - suffix
                                                                                     : len;
}

static gboolean names_match(const char *wanted, const char *name, gsize len)
{
    len = length_without_type(name, len);
    return len == length_without_type(wanted, strlen(wanted)) &&
           !g_ascii_strncasecmp(wanted, name, len);
}

gboolean cln_comparator_names_match(const char *a, const char *b)
{
    return names_match(a, b, strlen(b));
}

gboolean cln_comparator_is_name(const char *text)
{
    return (g_ascii_isalpha(*text) || *text == '_') &&
           !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.$-")];
}

const ClnBuiltin *cln_comparator_builtin(const char *name)
{
    if (cln_comparator_names_match(name, "Lexical"))
        name = "LexicalUUID";
    for (const ClnBuiltin *each = cln_builtins; each->comparator.name; each++) {
        if (cln_comparator_names_match(name, each->comparator.name))
            return each;
    }
    return NULL;
}

static gboolean file_matches(const char *wanted, const char *file)
{
    if (!g_str_has_suffix(file, ".so"))
        return FALSE;
    gsize len = strlen(file) - strlen(".so");
    return names_match(wanted, file, len) ||
           (g_str_has_prefix(file, "lib") && names_match(wanted, file + 3, len - 3));
}

char *cln_comparator_locate(const char *name, const char *const *directories)
{
    for (; directories && *directories; directories++) {
        g_autoptr(GDir) directory = g_dir_open(*directories, 0, NULL);
        g_autofree char *best = NULL;
        for (const char *file; directory && (file = g_dir_read_name(directory));) {
            /* If several files match, the choice must not depend on the directory's order. */
            if (file_matches(name, file) && (!best || strcmp(file, best) < 0)) {
                g_free(best);
                best = g_strdup(file);
            }
        }
        if (best)
            return g_build_filename(*directories, best, NULL);
    }
    return NULL;
}

static gboolean check_entry(const ClnComparator *entry, GError **error)
{
    if (!entry)
        return cln_invalid(error, "cln_comparator_entry returned NULL");
    if (entry->abi != CLN_COMPARATOR_ABI)
        return cln_invalid(error,
                           "it was built for comparator ABI %u, not %u; build it again against "
                           "this version's colonnade/comparator.h",
                           entry->abi, CLN_COMPARATOR_ABI);
    if (entry->size < offsetof(ClnComparator, validate) || !entry->name || !entry->sort_key)
        return cln_invalid(error, "its ClnComparator must set size, name and sort_key");
    if (!cln_comparator_is_name(entry->name))
        return cln_invalid(error, "its name must be letters, digits and \"_.$-\"");
    if (cln_comparator_builtin(entry->name))
        return cln_invalid(error, "its name \"%s\" is a built-in comparator's; choose another",
                           entry->name);
    return TRUE;
}

/* Returns a copy of @entry with the current size of the struct, and NULL in any field that the
 * plug-in lacks. The same entry always gives the same copy. */
static const ClnComparator *full_size_copy(const ClnComparator *entry)
{
    static GMutex lock;
    static GHashTable *copies;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!copies)
        copies = g_hash_table_new(NULL, NULL);
    ClnComparator *copy = g_hash_table_lookup(copies, entry);
    if (!copy) {
        copy = g_new0(ClnComparator, 1);
        memcpy(copy, entry, MIN(entry->size, sizeof *copy));
        g_hash_table_insert(copies, (gpointer)entry, copy);
    }
    return copy;
}

static const ClnComparator *read_entry(GModule *module, GError **error)
{
    gpointer symbol;
    if (!g_module_symbol(module, "cln_comparator_entry", &symbol) || !symbol) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID, "it does not export cln_comparator_entry");
        return NULL;
    }
    const ClnComparator *entry = ((const ClnComparator *(*)(void))symbol)();
    return check_entry(entry, error) ? entry : NULL;
}

const ClnComparator *cln_comparator_load(const char *path, GError **error)
{
    /* An absolute path keeps the dynamic linker from searching for a library of that name. */
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    GModule *module = g_module_open(absolute, G_MODULE_BIND_LOCAL);
    if (!module) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID, "could not load a comparator plug-in: %s",
                    g_module_error());
        return NULL;
    }
    const ClnComparator *entry = read_entry(module, error);
    if (!entry) {
        g_prefix_error(error, "could not use the comparator plug-in %s: ", path);
        g_module_close(module);
        return NULL;
    }
    g_module_make_resident(module);
    return full_size_copy(entry);
}
