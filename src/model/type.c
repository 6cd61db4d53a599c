#include "model/type.h"

#include "base/error.h"
#include "builtin.h"
#include "loader.h"

#define MARSHAL_PACKAGE "org.apache.cassandra.db.marshal."

/* Returns the one type that is like @wanted. */
static const ClnType *intern_type(ClnType wanted)
{
    static GMutex lock;
    static GSList *types;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    for (GSList *each = types; each; each = each->next) {
        const ClnType *type = each->data;
        if (type->comparator == wanted.comparator && g_str_equal(type->name, wanted.name) &&
            g_str_equal(type->class_name, wanted.class_name))
            return type;
    }
    wanted.name = g_strdup(wanted.name);
    wanted.class_name = g_strdup(wanted.class_name);
    types = g_slist_prepend(types, g_memdup2(&wanted, sizeof wanted));
    return types->data;
}

static const ClnType *intern(const ClnComparator *comparator, const char *class_name)
{
    return intern_type((ClnType){comparator->name, class_name, comparator});
}

const ClnType *cln_type_missing(const char *name, const char *class_name)
{
    static const ClnComparator none = {0};
    return intern_type((ClnType){name, class_name, &none, .is_missing = TRUE});
}

static const ClnType *builtin_type(const ClnComparator *comparator)
{
    g_autofree char *class_name = g_strconcat(MARSHAL_PACKAGE, comparator->name, NULL);
    return intern(comparator, class_name);
}

static void report_unknown(const char *text, const char *name, const char *const *plugin_dirs,
                           GError **error)
{
    g_autoptr(GString) remedy = g_string_new("use one of ");
    for (const ClnComparator *const *each = cln_builtin_comparators; *each; each++)
        g_string_append_printf(remedy, "%s%s", (*each)->name, each[1] ? ", " : "");
    if (plugin_dirs && *plugin_dirs) {
        g_autofree char *file = g_strconcat(name, ".so", NULL);
        g_string_append_printf(remedy, ", or put the plug-in %s in %s", CLN_QUOTE_TEXT(file),
                               *plugin_dirs);
    }
    g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID, "there is no comparator %s; %s",
                CLN_QUOTE_TEXT(text), remedy->str);
}

const ClnType *cln_type_find(const char *text, const char *const *plugin_dirs, GError **error)
{
    const char *dot = strrchr(text, '.'), *name = dot ? dot + 1 : text;
    /* Someone's own com.example.LongType need not sort as Cassandra's does. */
    gboolean cassandras =
        !dot || !g_ascii_strncasecmp(text, MARSHAL_PACKAGE, strlen(MARSHAL_PACKAGE));
    const ClnComparator *comparator = cassandras ? cln_comparator_builtin(name) : NULL;
    if (comparator)
        return builtin_type(comparator);

    g_autofree char *path = cln_comparator_locate(name, plugin_dirs);
    if (!path) {
        report_unknown(text, name, plugin_dirs, error);
        return NULL;
    }
    comparator = cln_comparator_load(path, error);
    return comparator ? intern(comparator, dot ? text : comparator->name) : NULL;
}

const ClnType *cln_type_load(const char *path, GError **error)
{
    const ClnComparator *comparator = cln_comparator_load(path, error);
    return comparator ? intern(comparator, comparator->name) : NULL;
}

const ClnType *cln_type_bytes(void)
{
    return builtin_type(cln_comparator_builtin("BytesType"));
}

gboolean cln_type_equal(const ClnType *a, const ClnType *b)
{
    return a == b || (a && b && g_str_equal(a->name, b->name));
}

const char *cln_type_check(const ClnType *type, ClnBytes bytes)
{
    const ClnComparator *comparator = type->comparator;
    return bytes.len && comparator->validate ? comparator->validate(bytes.data, bytes.len) : NULL;
}

typedef size_t (*Transform)(const void *in, size_t len, void *out, size_t room);

static void append_transformed(Transform transform, ClnBytes in, ClnBuffer *out)
{
    if (!in.len)
        return;
    for (gsize needed = in.len;;) {
        guint8 *at = cln_buffer_reserve(out, needed);
        gsize room = out->room - out->len;
        needed = transform(in.data, in.len, at, room);
        if (needed <= room) {
            out->len += needed;
            return;
        }
    }
}

void cln_type_append_key(const ClnType *type, ClnBytes value, ClnBuffer *out)
{
    if (type->is_missing)
        cln_buffer_append(out, value);
    else
        append_transformed(type->comparator->sort_key, value, out);
}

gboolean cln_type_restore(const ClnType *type, ClnBytes key, ClnBuffer *out)
{
    if (!type->comparator->restore)
        return FALSE;
    append_transformed(type->comparator->restore, key, out);
    return TRUE;
}

int cln_type_compare(const ClnType *type, ClnBytes a, ClnBytes b)
{
    g_auto(ClnBuffer) keys = {0};
    cln_type_append_key(type, a, &keys);
    gsize split = keys.len;
    cln_type_append_key(type, b, &keys);
    ClnBytes both = cln_buffer_bytes(&keys);
    return cln_bytes_compare(cln_bytes(both.data, split), cln_bytes_after(both, split));
}
