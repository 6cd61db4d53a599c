#include "query/schema/options.h"

#include "base/error.h"
#include "model/replication.h"
#include "query/plan/plan.h"

#define syntax_error(error, ...) cln_native_fail((error), CLN_NATIVE_SYNTAX_ERROR, __VA_ARGS__)
#define misconfigured(error, ...) cln_native_fail((error), CLN_NATIVE_CONFIG_ERROR, __VA_ARGS__)

#define COMPACTION "org.apache.cassandra.db.compaction."

typedef enum {
    TEXT,
    FLAG,
    COUNT,
    PROBABILITY,
    MAP,
    OBSOLETE, /* accepted and ignored */
} Kind;

typedef struct {
    const char *name;
    Kind kind;
    const char *default_value; /* for a map, keys and values in turn, separated by spaces */
    gsize offset;              /* of the option's gint32 field in ClnFamily, or 0 if it has none */
} Option;

/* Options without a field in ClnFamily go in its properties, and a map's entries as "name.key". */
static const Option table_options[] = {
    {"additional_write_policy", TEXT, "99p"},
    {"allow_auto_snapshot", FLAG, "true"},
    {"bloom_filter_fp_chance", PROBABILITY, "0.01"},
    {"caching", MAP, "keys ALL rows_per_partition NONE"},
    {"cdc", FLAG, "false"},
    {"comment", TEXT, ""},
    {"compaction", MAP, "class " COMPACTION "SizeTieredCompactionStrategy"},
    {"compression", MAP, "class org.apache.cassandra.io.compress.LZ4Compressor"},
    {"crc_check_chance", PROBABILITY, "1.0"},
    {"dclocal_read_repair_chance", PROBABILITY, "0.0"},
    {"default_time_to_live", COUNT, NULL, offsetof(ClnFamily, default_ttl)},
    {"extensions", OBSOLETE},
    {"gc_grace_seconds", COUNT, NULL, offsetof(ClnFamily, gc_grace)},
    {"id", OBSOLETE},
    {"incremental_backups", FLAG, "true"},
    {"index_interval", OBSOLETE},
    {"max_index_interval", COUNT, "2048"},
    {"memtable", TEXT, "default"},
    {"memtable_flush_period_in_ms", COUNT, "0"},
    {"min_index_interval", COUNT, "128"},
    {"populate_io_cache_on_flush", OBSOLETE},
    {"read_repair", TEXT, "BLOCKING"},
    {"read_repair_chance", PROBABILITY, "0.0"},
    {"replicate_on_write", OBSOLETE},
    {"speculative_retry", TEXT, "99PERCENTILE"},
    {NULL},
};

static const Option keyspace_options[] = {{"durable_writes", FLAG}, {"replication", MAP}, {NULL}};

static const Option *find_option(const Option *options, const char *name)
{
    while (options->name && !g_str_equal(options->name, name))
        options++;
    return options->name ? options : NULL;
}

/* Reading */

static const char *text_of(const ClnCqlTerm *constant)
{
    return (const char *)constant->text.data;
}

static gboolean is_true(const char *text)
{
    return !g_ascii_strcasecmp(text, "true") || !g_ascii_strcasecmp(text, "yes") ||
           g_str_equal(text, "1");
}

static gboolean check_value(const Option *option, const ClnCqlTerm *value, GError **error)
{
    if (option->kind == OBSOLETE)
        return TRUE;
    if ((option->kind == MAP) != (value->kind == CLN_TERM_MAP))
        return syntax_error(error, "the option %s takes %s", option->name,
                            option->kind == MAP ? "a map, as in {'key': 'value'}"
                                                : "one value, and no map");
    for (guint i = 0; i < value->items.count; i++) {
        if (!text_of(cln_cql_item(value, i)))
            return syntax_error(error, "the option %s takes only constants", option->name);
    }
    if (option->kind != COUNT && option->kind != PROBABILITY)
        return TRUE;
    char *end = NULL;
    double number = g_ascii_strtod(text_of(value), &end);
    if (option->kind == COUNT
            ? !g_ascii_string_to_signed(text_of(value), 10, G_MININT32, G_MAXINT32, NULL, NULL)
            : *end || end == text_of(value))
        return syntax_error(error, "the option %s takes a %snumber, not %s", option->name,
                            option->kind == COUNT ? "whole " : "", CLN_QUOTE(value->text));
    return (number >= 0 && (option->kind == COUNT || number <= 1)) ||
           misconfigured(error, "the option %s is %s; use 0%s", option->name,
                         CLN_QUOTE(value->text), option->kind == COUNT ? " or more" : " to 1");
}

/* Returns the option that the clause at @ordinal sets, or NULL if the clause is invalid. */
static const Option *check_clause(const Option *known, const ClnCqlList *options, guint ordinal,
                                  GError **error)
{
    const ClnCqlClause *clause = options->items[ordinal];
    const Option *option = find_option(known, clause->left->name);
    gboolean is_new =
        option || syntax_error(error, "there is no option %s", CLN_QUOTE_TEXT(clause->left->name));
    for (guint i = 0; is_new && i < ordinal; i++) {
        is_new =
            !g_str_equal(((const ClnCqlClause *)options->items[i])->left->name, option->name) ||
            syntax_error(error, "the option %s is given twice", option->name);
    }
    return is_new && check_value(option, clause->right, error) ? option : NULL;
}

static GTree *read_map(const ClnCqlTerm *term)
{
    GTree *map = cln_properties_new();
    for (guint i = 0; i < term->items.count; i += 2)
        cln_properties_set(map, text_of(cln_cql_item(term, i)), text_of(cln_cql_item(term, i + 1)));
    return map;
}

gboolean cln_cql_read_keyspace_options(const ClnCqlList *options, ClnKeyspaceDef *def,
                                       GError **error)
{
    for (guint i = 0; i < options->count; i++) {
        const Option *option = check_clause(keyspace_options, options, i, error);
        const ClnCqlTerm *value = ((const ClnCqlClause *)options->items[i])->right;
        if (!option)
            return FALSE;
        if (option->kind == FLAG) {
            def->durable_writes = is_true(text_of(value));
        } else {
            g_clear_pointer(&def->replication, g_tree_unref);
            def->replication = read_map(value);
        }
    }
    if (!def->replication)
        return misconfigured(error, "a keyspace needs the option replication, as in {'class': "
                                    "'SimpleStrategy', 'replication_factor': 1}");
    g_autoptr(GError) cause = NULL;
    return cln_replication_check(def->name, def->replication, &def->replication_factor, &cause) ||
           misconfigured(error, "%s", cause->message);
}

static gboolean check_compaction(GTree *map, GError **error)
{
    static const char *const kinds[] = {"SizeTiered", "Leveled", "DateTiered", "TimeWindow",
                                        "Unified"};
    const char *given = cln_properties_get(map, "class");
    for (gsize i = 0; given && i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *class_name = g_strconcat(COMPACTION, kinds[i], "CompactionStrategy", NULL);
        if (g_str_equal(given, class_name) || g_str_equal(given, class_name + strlen(COMPACTION))) {
            cln_properties_set(map, "class", class_name);
            return TRUE;
        }
    }
    return misconfigured(error, "the option compaction needs the 'class' of one of Cassandra's "
                                "strategies, such as 'SizeTieredCompactionStrategy'");
}

static gboolean set_map(ClnFamily *family, const Option *option, const ClnCqlTerm *value,
                        GError **error)
{
    g_autoptr(GTree) old = cln_cql_table_option_map(family, option->name);
    g_autoptr(GTree) map = read_map(value);
    if (g_str_equal(option->name, "compaction") && !check_compaction(map, error))
        return FALSE;
    for (GTree *each = old; each; each = each == old ? map : NULL) {
        for (GTreeNode *at = g_tree_node_first(each); at; at = g_tree_node_next(at)) {
            g_autofree char *key = g_strconcat(option->name, ".", g_tree_node_key(at), NULL);
            cln_properties_set(family->properties, key, each == map ? g_tree_node_value(at) : NULL);
        }
    }
    return TRUE;
}

static gboolean set_option(ClnFamily *family, const Option *option, const ClnCqlTerm *value,
                           GError **error)
{
    const char *text = text_of(value);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (option->kind == MAP)
        return set_map(family, option, value, error);
    if (option->kind == FLAG)
        text = is_true(text) ? "true" : "false";
    if (option->kind == COUNT || option->kind == PROBABILITY)
        text = g_ascii_formatd(number, sizeof number, "%.12g", g_ascii_strtod(text, NULL));
    if (g_str_equal(option->name, "cdc") && is_true(text))
        return cln_invalid(error, "change data capture is not supported");
    if (option->offset) {
        G_STRUCT_MEMBER(gint32, family, option->offset) = (gint32)g_ascii_strtoll(text, NULL, 10);
    } else if (g_str_equal(option->name, "comment")) {
        g_free(family->comment);
        family->comment = *text ? g_strdup(text) : NULL;
    } else if (option->kind != OBSOLETE) {
        cln_properties_set(family->properties, option->name, text);
    }
    return TRUE;
}

gboolean cln_cql_read_table_options(const ClnCqlList *options, ClnFamily *family, GError **error)
{
    g_autoptr(GTree) shared = family->properties;
    family->properties = cln_properties_copy(shared);
    for (guint i = 0; i < options->count; i++) {
        const Option *option = check_clause(table_options, options, i, error);
        if (!option ||
            !set_option(family, option, ((const ClnCqlClause *)options->items[i])->right, error))
            return FALSE;
    }
    return !family->default_ttl || cln_check_ttl(family, family->default_ttl, error) ||
           cln_cql_set_error_code(error, CLN_NATIVE_CONFIG_ERROR);
}

/* Reporting */

/* Returns NULL for an option that is kept in the family's properties, and has not been set. */
static const char *stored_value(const ClnFamily *family, const Option *option, ClnArena *arena)
{
    if (option->offset)
        return cln_arena_printf(arena, "%d", G_STRUCT_MEMBER(gint32, family, option->offset));
    if (g_str_equal(option->name, "comment"))
        return family->comment ? family->comment : "";
    return cln_properties_get(family->properties, option->name);
}

const char *cln_cql_table_option(const ClnFamily *family, const char *name, ClnArena *arena)
{
    const Option *option = find_option(table_options, name);
    const char *value = option ? stored_value(family, option, arena) : NULL;
    return value || !option ? value : option->default_value;
}

static GTree *stored_map(const ClnFamily *family, const char *name)
{
    GTree *map = cln_properties_new();
    for (GTreeNode *at = cln_properties_first(family->properties); at; at = g_tree_node_next(at)) {
        const char *key = g_tree_node_key(at);
        if (g_str_has_prefix(key, name) && key[strlen(name)] == '.')
            cln_properties_set(map, key + strlen(name) + 1, g_tree_node_value(at));
    }
    return map;
}

GTree *cln_cql_table_option_map(const ClnFamily *family, const char *name)
{
    GTree *map = stored_map(family, name);
    const Option *option = find_option(table_options, name);
    gboolean uses_default = !g_tree_nnodes(map) && option && option->default_value;
    g_auto(GStrv) words = g_strsplit(uses_default ? option->default_value : "", " ", 0);
    for (GStrv word = words; *word; word += 2)
        cln_properties_set(map, word[0], word[1]);
    return map;
}

void cln_cql_append_map(GString *out, GTree *map)
{
    g_string_append_c(out, '{');
    for (GTreeNode *at = g_tree_node_first(map); at; at = g_tree_node_next(at)) {
        cln_cql_append_string(out, g_tree_node_key(at));
        g_string_append(out, ": ");
        cln_cql_append_string(out, g_tree_node_value(at));
        g_string_append(out, g_tree_node_next(at) ? ", " : "");
    }
    g_string_append_c(out, '}');
}

void cln_cql_append_table_options(GString *out, const ClnFamily *family, const char *separator)
{
    g_auto(ClnArena) arena = {0};
    for (const Option *option = table_options; option->name; option++) {
        const char *value = stored_value(family, option, &arena);
        g_autoptr(GTree) map = stored_map(family, option->name);
        if (value || g_tree_nnodes(map))
            g_string_append_printf(out, "%s%s = ", separator, option->name);
        if (value && option->kind == TEXT)
            cln_cql_append_string(out, value);
        else if (value)
            g_string_append(out, value);
        else if (g_tree_nnodes(map))
            cln_cql_append_map(out, map);
    }
}
