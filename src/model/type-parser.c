/* Parses the name of a type:
 *
 *   type = word ["(" [parameter {"," parameter}] ")"] ["(reversed=" ("true" | "false") ")"]
 *   parameter = [alias "=>" | hex ":"] type
 *
 * The parameters of a UserType start with its keyspace, and its name in hex. */
#include "base/error.h"
#include "builtin.h"
#include "loader.h"
#include "model/type-private.h"

#define SPACES " \t\r\n"

typedef struct {
    const char *text, *at;
    const char *const *plugin_dirs;
    gboolean only_builtin; /* accept only a built-in or its reverse */
    GError **error;
} Parser;

/* Consumes @token, if it comes next. */
static gboolean take(Parser *parser, const char *token)
{
    parser->at += strspn(parser->at, SPACES);
    if (g_ascii_strncasecmp(parser->at, token, strlen(token)) != 0)
        return FALSE;
    parser->at += strlen(token);
    return TRUE;
}

static char *take_until(Parser *parser, const char *ends)
{
    gsize len = strcspn(parser->at, ends);
    parser->at += len;
    return g_strstrip(g_strndup(parser->at - len, len));
}

static char *take_word(Parser *parser)
{
    return take_until(parser, "(),=");
}

static gboolean expected(const Parser *parser, const char *what)
{
    return cln_invalid(parser->error, "the type %s needs %s %s%s", CLN_QUOTE_TEXT(parser->text),
                       what, *parser->at ? "before " : "at its end",
                       *parser->at ? CLN_QUOTE_TEXT(parser->at) : "");
}

/* Simple types */

/* Returns @word without Cassandra's package, or NULL where it has another: someone's own
 * com.example.LongType need not sort as Cassandra's does. */
static const char *strip_marshal_package(const char *word)
{
    if (!g_ascii_strncasecmp(word, CLN_MARSHAL_PACKAGE, strlen(CLN_MARSHAL_PACKAGE)))
        word += strlen(CLN_MARSHAL_PACKAGE);
    return strchr(word, '.') ? NULL : word;
}

static void report_unknown(const Parser *parser, const char *word, const char *name)
{
    g_autoptr(GString) remedy = g_string_new("use one of ");
    for (const ClnBuiltin *each = cln_builtins; each->comparator.name; each++)
        g_string_append_printf(remedy, "%s, ", each->comparator.name);
    g_string_append(remedy, "ReversedType(...), CompositeType(...), DynamicCompositeType(...)");
    if (parser->plugin_dirs && *parser->plugin_dirs) {
        g_autofree char *file = g_strconcat(name, ".so", NULL);
        g_string_append_printf(remedy, ", or put the plug-in %s in %s", CLN_QUOTE_TEXT(file),
                               *parser->plugin_dirs);
    }
    g_set_error(parser->error, CLN_ERROR, CLN_ERROR_INVALID, "there is no comparator %s; %s",
                CLN_QUOTE_TEXT(word), remedy->str);
}

static const ClnType *find_simple(const Parser *parser, const char *word)
{
    const ClnType *type =
        strip_marshal_package(word) ? cln_type_builtin(strip_marshal_package(word)) : NULL;
    if (type)
        return type;
    const char *dot = strrchr(word, '.'), *name = dot ? dot + 1 : word;
    g_autofree char *path =
        cln_comparator_is_name(word) ? cln_comparator_locate(name, parser->plugin_dirs) : NULL;
    if (!path) {
        report_unknown(parser, word, name);
        return NULL;
    }
    const ClnComparator *comparator = cln_comparator_load(path, parser->error);
    return comparator ? cln_type_plugin(comparator, dot ? word : comparator->name, parser->error)
                      : NULL;
}

/* Types that have subtypes */

static const ClnType *read_type(Parser *parser, guint depth);

static ClnTypeKind kind_of(const char *word)
{
    const char *name = strip_marshal_package(word);
    for (ClnTypeKind kind = CLN_TYPE_REVERSED; name && kind <= CLN_TYPE_CELL_PATH; kind++) {
        if (cln_comparator_names_match(name, cln_type_kind_names[kind]))
            return kind;
    }
    return CLN_TYPE_SIMPLE;
}

static gboolean read_alias(Parser *parser, GString *aliases)
{
    const char *start = parser->at;
    g_autofree char *alias = take_word(parser);
    if (strlen(alias) != 1 || !take(parser, "=>")) {
        parser->at = start;
        return expected(parser, "an alias of one character and \"=>\"");
    }
    g_string_append(aliases, alias);
    return TRUE;
}

/* What is between a type's parentheses. */
typedef struct {
    ClnTypeKind kind;
    GPtrArray *types, *labels;
    GString *aliases;
    char *keyspace, *user_name;
} Parameters;

static void parameters_clear(Parameters *parameters)
{
    g_ptr_array_unref(parameters->types);
    g_ptr_array_unref(parameters->labels);
    g_string_free(parameters->aliases, TRUE);
    g_free(parameters->keyspace);
    g_free(parameters->user_name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parameters, parameters_clear)

static gboolean has_labels(ClnTypeKind kind)
{
    return kind == CLN_TYPE_USER || kind == CLN_TYPE_CELL_PATH;
}

/* Returns a name that is written in hex and followed by @end, or NULL. */
static char *read_label(Parser *parser, const char *end)
{
    g_autofree char *hex = take_until(parser, "(),=:");
    g_auto(ClnBuffer) name = {0};
    if (*hex && cln_buffer_append_from_hex(&name, cln_bytes_of(hex)) &&
        g_utf8_validate_len((const char *)name.data, name.len, NULL) && take(parser, end))
        return g_strndup((const char *)name.data, name.len);
    expected(parser, "a name in hex");
    return NULL;
}

static gboolean read_user_name(Parser *parser, Parameters *parameters)
{
    parameters->keyspace = take_word(parser);
    if (!g_utf8_validate(parameters->keyspace, -1, NULL) || !take(parser, ","))
        return expected(parser, "a keyspace in UTF-8 and \",\"");
    parameters->user_name = read_label(parser, ",");
    return parameters->user_name != NULL;
}

/* Reads the list in parentheses, if there is one. */
static gboolean read_parameters(Parser *parser, guint depth, Parameters *parameters)
{
    if (depth > CLN_MAX_TYPE_DEPTH)
        return cln_invalid(parser->error, "types are nested more than %d deep", CLN_MAX_TYPE_DEPTH);
    if (!take(parser, "(") || take(parser, ")"))
        return TRUE;
    if (parameters->kind == CLN_TYPE_USER && !read_user_name(parser, parameters))
        return FALSE;
    do {
        if (parameters->kind == CLN_TYPE_DYNAMIC && !read_alias(parser, parameters->aliases))
            return FALSE;
        if (has_labels(parameters->kind)) {
            g_ptr_array_add(parameters->labels, read_label(parser, ":"));
            if (!parameters->labels->pdata[parameters->labels->len - 1])
                return FALSE;
        }
        const ClnType *type = read_type(parser, depth);
        if (!type)
            return FALSE;
        g_ptr_array_add(parameters->types, (gpointer)type);
    } while (take(parser, ","));
    return take(parser, ")") || expected(parser, "\",\" or \")\"");
}

static const ClnType *reverse(const Parser *parser, const ClnType *base)
{
    return parser->only_builtin && base->depth ? NULL : cln_type_reversed(base, parser->error);
}

static const ClnType *read_parameterized(Parser *parser, ClnTypeKind kind, guint depth)
{
    if (parser->only_builtin && kind != CLN_TYPE_REVERSED)
        return NULL;
    g_auto(Parameters) parameters = {kind, g_ptr_array_new(),
                                     g_ptr_array_new_with_free_func(g_free), g_string_new(NULL)};
    if (!read_parameters(parser, depth + 1, &parameters))
        return NULL;
    ClnType like = {.kind = kind,
                    .parts = (const ClnType *const *)parameters.types->pdata,
                    .labels =
                        has_labels(kind) ? (const char *const *)parameters.labels->pdata : NULL,
                    .keyspace = parameters.keyspace,
                    .user_name = parameters.user_name,
                    .count = parameters.types->len};
    if (kind == CLN_TYPE_DYNAMIC)
        return cln_type_dynamic(parameters.aliases->str, like.parts, parser->error);
    if (kind == CLN_TYPE_COMPOSITE)
        return cln_type_composite(like.parts, like.count, parser->error);
    if (kind != CLN_TYPE_REVERSED)
        return cln_type_make(&like, parser->error);
    if (like.count == 1)
        return reverse(parser, like.parts[0]);
    return cln_invalid_null(parser->error,
                            "ReversedType takes one type, as in ReversedType(LongType)");
}

/* Reads the option after a type's "(". As in Cassandra, "()" has no effect, and "(reversed)" means
 * "(reversed=true)". */
static gboolean read_option(Parser *parser, gboolean *reversed)
{
    if (take(parser, ")"))
        return TRUE;
    if (!take(parser, "reversed"))
        return expected(parser, "\"reversed=true\"");
    *reversed = !take(parser, "=") || take(parser, "true");
    if (!*reversed && !take(parser, "false"))
        return expected(parser, "\"true\" or \"false\"");
    return take(parser, ")") || expected(parser, "\")\"");
}

static const ClnType *read_type(Parser *parser, guint depth)
{
    g_autofree char *word = take_word(parser);
    if (!*word && *parser->text) {
        expected(parser, "the name of a type");
        return NULL;
    }
    ClnTypeKind kind = kind_of(word);
    const ClnType *type = kind == CLN_TYPE_SIMPLE ? find_simple(parser, word)
                                                  : read_parameterized(parser, kind, depth);
    gboolean reversed = FALSE;
    if (!type || (take(parser, "(") && !read_option(parser, &reversed)))
        return NULL;
    return reversed ? reverse(parser, type) : type;
}

static const ClnType *read_whole(Parser *parser)
{
    if (strlen(parser->text) > CLN_MAX_TYPE_NAME_LEN)
        return cln_invalid_null(parser->error, "the type %s is %zu bytes long, and the limit is %d",
                                CLN_QUOTE_TEXT(parser->text), strlen(parser->text),
                                CLN_MAX_TYPE_NAME_LEN);
    const ClnType *type = read_type(parser, 0);
    parser->at += strspn(parser->at, SPACES);
    if (type && type->kind == CLN_TYPE_CELL_PATH) {
        expected(parser, "to be the last component of a CompositeType");
        return NULL;
    }
    return type && (!*parser->at || expected(parser, "to end")) ? type : NULL;
}

const ClnType *cln_type_find(const char *text, const char *const *plugin_dirs, GError **error)
{
    return read_whole(&(Parser){text, text, plugin_dirs, .error = error});
}

const ClnType *cln_type_find_builtin(ClnBytes text)
{
    if (!text.len || memchr(text.data, 0, text.len))
        return NULL;
    g_autofree char *copy = g_strndup((const char *)text.data, text.len);
    const ClnType *type = read_whole(&(Parser){copy, copy, .only_builtin = TRUE});
    return type && !type->is_counter ? type : NULL;
}
