/* Constructs types, and interns them so that each exists only once. */
#include "base/error.h"
#include "builtin.h"
#include "loader.h"
#include "model/type-private.h"

enum {
    /* Types are never freed, and clients can name new ones, so their total size is limited. */
    MAX_TYPE_MEMORY = 32 << 20,
};

const char *const cln_type_kind_names[] = {
    [CLN_TYPE_REVERSED] = "ReversedType",
    [CLN_TYPE_COMPOSITE] = "CompositeType",
    [CLN_TYPE_DYNAMIC] = "DynamicCompositeType",
    [CLN_TYPE_LIST] = "ListType",
    [CLN_TYPE_SET] = "SetType",
    [CLN_TYPE_MAP] = "MapType",
    [CLN_TYPE_TUPLE] = "TupleType",
    [CLN_TYPE_USER] = "UserType",
    [CLN_TYPE_CELL_PATH] = "ColumnToCollectionType",
};

static guint hash_type(gconstpointer type)
{
    return g_str_hash(((const ClnType *)type)->class_name);
}

static gboolean same_type(gconstpointer one, gconstpointer other)
{
    const ClnType *a = one, *b = other;
    return a->comparator == b->comparator && a->base == b->base && g_str_equal(a->name, b->name) &&
           g_str_equal(a->class_name, b->class_name) && a->count == b->count &&
           (!a->count || !memcmp(a->parts, b->parts, a->count * sizeof(gpointer)));
}

/* Returns the interned copy of @wanted. If there is none yet and @limited is set, it fails where a
 * new one would pass MAX_TYPE_MEMORY. */
static const ClnType *intern(ClnType wanted, gboolean limited, GError **error)
{
    static GMutex lock;
    static GHashTable *types;
    static gsize used;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!types)
        types = g_hash_table_new(hash_type, same_type);
    ClnType *type = g_hash_table_lookup(types, &wanted);
    if (type)
        return type;

    gsize parts_size = wanted.count * sizeof(gpointer);
    gsize size = sizeof wanted + strlen(wanted.name) + strlen(wanted.class_name) + parts_size;
    if (limited && used + size > MAX_TYPE_MEMORY)
        return cln_invalid_null(
            error,
            "the types named since the server started fill the %d MB set aside for them; "
            "a restart frees those that are not in use",
            MAX_TYPE_MEMORY >> 20);
    used += size;
    type = g_memdup2(&wanted, sizeof wanted);
    type->name = g_strdup(wanted.name);
    type->class_name = g_strdup(wanted.class_name);
    type->aliases = g_strdup(wanted.aliases);
    type->parts = g_memdup2(wanted.parts, parts_size);
    type->keyspace = g_strdup(wanted.keyspace);
    type->user_name = g_strdup(wanted.user_name);
    char **labels = wanted.labels ? g_new(char *, wanted.count) : NULL;
    for (guint i = 0; labels && i < wanted.count; i++)
        labels[i] = g_strdup(wanted.labels[i]);
    type->labels = (const char *const *)labels;
    g_hash_table_add(types, type);
    return type;
}

/* Simple types */

static const ClnType *intern_builtin(const ClnBuiltin *builtin)
{
    const ClnComparator *comparator = &builtin->comparator;
    g_autofree char *class_name = g_strconcat(CLN_MARSHAL_PACKAGE, comparator->name, NULL);
    ClnType type = {comparator->name,
                    class_name,
                    comparator,
                    .key_size = builtin->key_size,
                    .is_counter = g_str_equal(comparator->name, "CounterColumnType"),
                    .is_exact = !builtin->has_synonyms,
                    .is_verbatim =
                        !builtin->key_size && comparator->sort_key == comparator->restore};
    return intern(type, FALSE, NULL);
}

/* Calls look up built-in types, so they are all interned at once, and then found without a lock. */
static const ClnType *type_of_builtin(const ClnBuiltin *builtin)
{
    static GPtrArray *types;
    if (g_once_init_enter(&types)) {
        GPtrArray *all = g_ptr_array_new();
        for (const ClnBuiltin *each = cln_builtins; each->comparator.name; each++)
            g_ptr_array_add(all, (gpointer)intern_builtin(each));
        g_once_init_leave(&types, all);
    }
    return types->pdata[builtin - cln_builtins];
}

const ClnType *cln_type_builtin(const char *name)
{
    const ClnBuiltin *builtin = cln_comparator_builtin(name);
    return builtin ? type_of_builtin(builtin) : NULL;
}

const ClnType *cln_type_bytes(void)
{
    return type_of_builtin(&cln_builtins[0]);
}

const ClnType *cln_type_plugin(const ClnComparator *comparator, const char *class_name,
                               GError **error)
{
    return intern((ClnType){comparator->name, class_name, comparator}, TRUE, error);
}

const ClnType *cln_type_load(const char *path, GError **error)
{
    const ClnComparator *comparator = cln_comparator_load(path, error);
    return comparator ? cln_type_plugin(comparator, comparator->name, error) : NULL;
}

const ClnType *cln_type_missing(const char *name, const char *class_name)
{
    static const ClnComparator none = {0};
    return intern((ClnType){name, class_name, &none, .is_missing = TRUE}, FALSE, NULL);
}

/* Types that have subtypes */

static void append_hex(GString *text, const char *name)
{
    for (; *name; name++)
        g_string_append_printf(text, "%02x", (guint8)*name);
}

static char *format_name(const ClnType *type, const ClnType *const *inner, guint count,
                         gboolean as_class)
{
    GString *text = g_string_new(as_class ? CLN_MARSHAL_PACKAGE : "");
    g_string_append_printf(text, "%s(", cln_type_kind_names[type->kind]);
    if (type->kind == CLN_TYPE_USER) {
        g_string_append_printf(text, "%s,", type->keyspace);
        append_hex(text, type->user_name);
    }
    for (guint i = 0; i < count; i++) {
        g_string_append(text, i || type->kind == CLN_TYPE_USER ? "," : "");
        if (type->labels) {
            append_hex(text, type->labels[i]);
            g_string_append_c(text, ':');
        }
        if (type->aliases)
            g_string_append_printf(text, "%c=>", type->aliases[i]);
        g_string_append(text, as_class ? inner[i]->class_name : inner[i]->name);
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static gboolean can_contain(const ClnType *type, const ClnType *const *inner, guint position)
{
    if (inner[position]->kind == CLN_TYPE_CELL_PATH)
        return type->kind == CLN_TYPE_COMPOSITE && position && position == type->count - 1 &&
               g_str_equal(inner[position - 1]->name, "UTF8Type");
    if (type->kind == CLN_TYPE_CELL_PATH)
        return inner[position]->element != NULL;
    return !inner[position]->is_counter && !inner[position]->is_table;
}

static gboolean check_inner(ClnType *type, const ClnType *const *inner, guint count, GError **error)
{
    type->depth = 1;
    /* A sort key records neither how a dynamic component's type was written nor the trailing nulls
     * of a tuple, so such values cannot be restored exactly. */
    type->is_exact = type->kind != CLN_TYPE_DYNAMIC && type->kind != CLN_TYPE_TUPLE &&
                     type->kind != CLN_TYPE_USER;
    for (guint i = 0; i < count; i++) {
        if (!can_contain(type, inner, i))
            return cln_invalid(error, "%s cannot hold %s", cln_type_kind_names[type->kind],
                               inner[i]->name);
        type->is_exact &=
            (type->kind == CLN_TYPE_CELL_PATH ? inner[i]->element : inner[i])->is_exact;
        type->is_table = inner[i]->kind == CLN_TYPE_CELL_PATH;
        type->depth = MAX(type->depth, inner[i]->depth + 1);
    }
    return type->depth <= CLN_MAX_TYPE_DEPTH ||
           cln_invalid(error, "types are nested more than %d deep", CLN_MAX_TYPE_DEPTH);
}

static const ClnType *make(ClnType type, GError **error)
{
    const ClnType *const *inner = type.base ? &type.base : type.parts;
    guint count = type.base ? 1 : type.count;
    if (!check_inner(&type, inner, count, error))
        return NULL;
    gsize min_len = 0;
    for (guint i = 0; i < count; i++)
        min_len += strlen(inner[i]->class_name);
    g_autofree char *class_name =
        min_len < CLN_MAX_TYPE_NAME_LEN ? format_name(&type, inner, count, TRUE) : NULL;
    if (!class_name || strlen(class_name) > CLN_MAX_TYPE_NAME_LEN)
        return cln_invalid_null(error,
                                "the full class name of this %s passes the limit of %d bytes",
                                cln_type_kind_names[type.kind], CLN_MAX_TYPE_NAME_LEN);
    g_autofree char *name = format_name(&type, inner, count, FALSE);
    type.name = name;
    type.class_name = class_name;
    /* Stored dynamic composites may name a reversed built-in, so the memory limit must not apply to
     * those. */
    gboolean is_reversed_builtin = type.base && cln_comparator_builtin(type.base->name);
    return intern(type, !is_reversed_builtin, error);
}

const ClnType *cln_type_reversed(const ClnType *base, GError **error)
{
    return make((ClnType){.kind = CLN_TYPE_REVERSED, .base = base}, error);
}

const ClnType *cln_type_composite(const ClnType *const *parts, guint count, GError **error)
{
    if (!count)
        return cln_invalid_null(error, "CompositeType needs the types of its components, as in "
                                       "CompositeType(UTF8Type,LongType)");
    return make((ClnType){.kind = CLN_TYPE_COMPOSITE, .parts = parts, .count = count}, error);
}

const ClnType *cln_type_make(const ClnType *like, GError **error)
{
    ClnType type = {.kind = like->kind,
                    .base = like->base,
                    .parts = like->parts,
                    .labels = like->labels,
                    .keyspace = like->keyspace,
                    .user_name = like->user_name,
                    .count = like->count};
    guint wanted = type.kind == CLN_TYPE_MAP ? 2 : 1;
    if (cln_type_is_collection(&type) ? type.count != wanted
                                      : cln_type_has_elements(&type) && !type.count)
        return cln_invalid_null(error, "%s cannot be made of %u types",
                                cln_type_kind_names[type.kind], type.count);
    if (type.kind == CLN_TYPE_SET || type.kind == CLN_TYPE_MAP)
        type.element = type.parts[0];
    else if (type.kind == CLN_TYPE_LIST || type.kind == CLN_TYPE_USER)
        type.element = cln_type_builtin(type.kind == CLN_TYPE_LIST ? "TimeUUIDType" : "ShortType");
    return make(type, error);
}

gint cln_type_find_label(const ClnType *type, ClnBytes label)
{
    for (guint i = 0; i < type->count; i++) {
        if (cln_bytes_equal(label, cln_bytes_of(type->labels[i])))
            return (gint)i;
    }
    return -1;
}

static gboolean check_aliases(const char *aliases, GError **error)
{
    for (const char *each = aliases; *each; each++) {
        const char *quoted = CLN_QUOTE(cln_bytes(each, 1));
        if (!g_ascii_isgraph(*each) || strchr("(),=", *each))
            return cln_invalid(error, "%s cannot be an alias; use a letter", quoted);
        if (strchr(each + 1, *each))
            return cln_invalid(error, "the alias %s is given twice", quoted);
    }
    return TRUE;
}

const ClnType *cln_type_dynamic(const char *aliases, const ClnType *const *parts, GError **error)
{
    if (!check_aliases(aliases, error))
        return NULL;
    guint count = (guint)strlen(aliases);
    char sorted_aliases[128] = {0};
    const ClnType *sorted[128] = {0};
    for (guint i = 0; i < count; i++) {
        guint rank = 0;
        for (guint j = 0; j < count; j++) {
            int order = strcmp(parts[j]->name, parts[i]->name);
            rank += order < 0 || (order == 0 && aliases[j] < aliases[i]);
        }
        sorted_aliases[rank] = aliases[i];
        sorted[rank] = parts[i];
    }
    ClnType type = {
        .kind = CLN_TYPE_DYNAMIC, .parts = sorted, .aliases = sorted_aliases, .count = count};
    return make(type, error);
}

gboolean cln_type_may_be_text(const ClnType *type)
{
    static const char *const textual[] = {"BytesType", "AsciiType", "UTF8Type", NULL};
    type = cln_type_unreversed(type);
    return type->kind == CLN_TYPE_SIMPLE &&
           (g_strv_contains(textual, type->name) || !cln_comparator_builtin(type->name));
}

gboolean cln_type_equal(const ClnType *a, const ClnType *b)
{
    return a == b || (a && b && g_str_equal(a->name, b->name));
}
