#include "query/plan/types.h"

#include "base/error.h"
#include "protocol/native/response.h"

static const char *const constructors[] = {[CLN_TYPE_LIST] = "list",
                                           [CLN_TYPE_SET] = "set",
                                           [CLN_TYPE_MAP] = "map",
                                           [CLN_TYPE_TUPLE] = "tuple"};

typedef struct {
    const ClnKeyspace *keyspace;
    const char *const *plugin_dirs;
    GError **error;
} Resolver;

#define REFUSE(resolver, ...)                                                                      \
    (g_set_error((resolver)->error, CLN_ERROR, CLN_ERROR_INVALID, __VA_ARGS__), NULL)
#define SYNTAX_ERROR(resolver, ...)                                                                \
    (g_set_error((resolver)->error, CLN_NATIVE_ERROR, CLN_NATIVE_SYNTAX_ERROR, __VA_ARGS__), NULL)

static const ClnType *find_named(const Resolver *resolver, const ClnCqlTerm *term)
{
    const char *name = g_str_equal(term->name, "varchar") ? "text" : term->name;
    ClnScalarId id = cln_native_scalar_named(cln_bytes_of(name));
    if (id && !term->keyspace)
        return cln_native_type(id);
    const ClnKeyspace *keyspace = resolver->keyspace;
    if (term->keyspace && (!keyspace || !g_str_equal(term->keyspace, keyspace->name)))
        return REFUSE(resolver, "the type %s is of another keyspace", CLN_QUOTE_TEXT(name));
    const ClnType *type = keyspace ? cln_keyspace_find_type(keyspace, term->name) : NULL;
    if (!type && g_str_equal(name, "duration"))
        return REFUSE(resolver, "the type duration is not supported");
    return type ? type : REFUSE(resolver, "there is no type %s", CLN_QUOTE_TEXT(name));
}

static const ClnType *find(const Resolver *resolver, const ClnCqlTerm *term, gboolean is_frozen,
                           gboolean *is_multi_cell);

static const ClnType *find_parameterized(const Resolver *resolver, const ClnCqlTerm *term,
                                         gboolean is_frozen)
{
    ClnType like = {.kind = CLN_TYPE_LIST, .count = term->items.count};
    while (like.kind <= CLN_TYPE_TUPLE && !g_str_equal(term->name, constructors[like.kind]))
        like.kind++;
    if (like.kind > CLN_TYPE_TUPLE)
        return SYNTAX_ERROR(resolver, "%s takes no <...>; only frozen, list, set, map and tuple do",
                            CLN_QUOTE_TEXT(term->name));
    if (like.kind != CLN_TYPE_TUPLE && like.count != (like.kind == CLN_TYPE_MAP ? 2 : 1))
        return SYNTAX_ERROR(resolver, "%s takes %s", term->name,
                            like.kind == CLN_TYPE_MAP ? "two types" : "one type");
    g_autofree const ClnType **parts = g_new(const ClnType *, like.count);
    for (guint i = 0; i < like.count; i++) {
        parts[i] =
            find(resolver, cln_cql_item(term, i), is_frozen || like.kind == CLN_TYPE_TUPLE, NULL);
        if (!parts[i])
            /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
            return NULL;
        if (parts[i]->is_counter)
            return REFUSE(resolver, "a %s cannot hold counters", term->name);
    }
    like.parts = parts;
    return cln_type_make(&like, resolver->error);
}

static const ClnType *find(const Resolver *resolver, const ClnCqlTerm *term, gboolean is_frozen,
                           gboolean *is_multi_cell)
{
    if (term->kind == CLN_TERM_STRING) {
        const ClnType *type =
            cln_type_find((const char *)term->text.data, resolver->plugin_dirs, resolver->error);
        return type && (type->kind == CLN_TYPE_REVERSED || type->is_table)
                   ? REFUSE(resolver, "a column cannot be of %s", type->name)
                   : type;
    }
    if (term->items.count == 1 && g_str_equal(term->name, "frozen")) {
        const ClnType *type = find(resolver, cln_cql_item(term, 0), TRUE, NULL);
        return !type || cln_type_has_elements(type)
                   ? type
                   : SYNTAX_ERROR(resolver,
                                  "only collections, tuples and user types can be frozen");
    }
    const ClnType *type = term->items.count ? find_parameterized(resolver, term, is_frozen)
                                            : find_named(resolver, term);
    if (!type || is_frozen || !type->element)
        return type;
    if (!is_multi_cell)
        return REFUSE(resolver, "inside another type, a %s has to be frozen, as in frozen<%s%s>",
                      term->items.count ? "collection" : "user type",
                      term->items.count ? term->name : "name", term->items.count ? "<...>" : "");
    *is_multi_cell = TRUE;
    return type;
}

const ClnType *cln_cql_find_type(const ClnCqlTerm *term, const ClnKeyspace *keyspace,
                                 const char *const *plugin_dirs, gboolean *is_multi_cell,
                                 GError **error)
{
    if (is_multi_cell)
        *is_multi_cell = FALSE;
    return find(&(Resolver){keyspace, plugin_dirs, error}, term, FALSE, is_multi_cell);
}

void cln_cql_append_type(GString *out, const ClnType *type, gboolean is_multi_cell)
{
    type = cln_type_unreversed(type);
    ClnScalarId id = cln_native_scalar_of(type);
    if (!cln_type_has_elements(type)) {
        if (cln_native_type(id) == type)
            g_string_append(out, cln_native_type_name(id));
        else
            cln_cql_append_string(out, type->class_name);
        return;
    }
    g_string_append(out, is_multi_cell ? "" : "frozen<");
    if (type->kind == CLN_TYPE_USER) {
        cln_cql_append_name(out, type->user_name);
    } else {
        for (guint i = 0; i < type->count; i++) {
            g_string_append_printf(out, "%s%s", i ? "," : constructors[type->kind], i ? " " : "<");
            cln_cql_append_type(out, type->parts[i], FALSE);
        }
        g_string_append_c(out, '>');
    }
    g_string_append(out, is_multi_cell ? "" : ">");
}

const char *cln_cql_type_name(const ClnType *type, gboolean is_multi_cell, ClnArena *arena)
{
    g_autoptr(GString) text = g_string_new(NULL);
    cln_cql_append_type(text, type, is_multi_cell);
    return cln_arena_printf(arena, "%s", text->str);
}

const ClnType *cln_cql_token_type(const ClnPartitioner *partitioner)
{
    if (partitioner->token_size)
        return cln_native_type(partitioner->token_size == 8 ? CLN_NATIVE_BIGINT
                                                            : CLN_NATIVE_VARINT);
    gboolean is_text = g_str_equal(partitioner->name, "OrderPreservingPartitioner");
    return cln_native_type(is_text ? CLN_NATIVE_TEXT : CLN_NATIVE_BLOB);
}
