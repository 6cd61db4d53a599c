/* Reads the schema from the file: keyspaces, their replication, families and columns. */
#include "base/error.h"
#include "config/config-private.h"
#include "model/change.h"
#include "model/replication.h"
#include "model/text-form.h"

#define STRATEGY "ReplicaPlacementStrategy"

/* The settings in <Storage> that apply to all keyspaces. */
typedef struct {
    ClnXmlNode *storage;
    const ClnPartitioner *partitioner;
    gint32 replication_factor;
    gint32 gc_grace;
} Defaults;

/* The settings of a <Column>. */
typedef struct {
    const ClnType *type;
    gboolean indexed;
} Column;

/* Parsers */

static gboolean parse_partitioner(const ClnSettingValue *value, GError **error)
{
    return (*(const ClnPartitioner **)value->field = cln_partitioner_find(value->text, error)) !=
           NULL;
}

static const ClnType *load_plugin_file(const char *file, const ClnParseContext *context,
                                       GError **error)
{
    g_autofree char *path = g_canonicalize_filename(file, context->directory);
    for (const char *const *next = context->plugin_dirs; !g_file_test(path, G_FILE_TEST_IS_REGULAR);
         next++) {
        if (!*next)
            return cln_invalid_null(
                error, "there is no plug-in file %s; give its path from %s, or put it in %s",
                CLN_QUOTE_TEXT(file), context->directory, *context->plugin_dirs);
        g_free(path);
        path = g_canonicalize_filename(file, *next);
    }
    return cln_type_load(path, error);
}

static gboolean parse_type(const ClnSettingValue *value, GError **error)
{
    const ClnType *type = g_str_has_suffix(value->text, ".so") || strchr(value->text, '/')
                              ? load_plugin_file(value->text, value->context, error)
                              : cln_type_find(value->text, value->context->plugin_dirs, error);
    if (type)
        *(const ClnType **)value->field = type;
    return type != NULL;
}

/* A super family is one that has a subcomparator, so these two parsers share that field. */

static gboolean parse_column_type(const ClnSettingValue *value, GError **error)
{
    gboolean is_standard = !g_ascii_strcasecmp(value->text, "Standard");
    *(const ClnType **)value->field = is_standard ? NULL : cln_type_bytes();
    return is_standard || !g_ascii_strcasecmp(value->text, "Super") ||
           cln_invalid(error, "there is no type %s; write Standard or Super",
                       CLN_QUOTE_TEXT(value->text));
}

static gboolean parse_subcomparator(const ClnSettingValue *value, GError **error)
{
    if (!*(const ClnType **)value->field)
        return cln_invalid(error,
                           "a standard family has no subcolumns for %s to order; add "
                           "ColumnType=\"Super\", or remove this attribute",
                           CLN_QUOTE_TEXT(value->text));
    return parse_type(value, error);
}

static void warn_if_replicated(gint32 factor, guint line, const ClnParseContext *context)
{
    if (factor > 1 && !context->has_cluster)
        cln_report_warning(context->report, line,
                           "ReplicationFactor is %d, but this server keeps one copy of the data",
                           factor);
}

static gboolean parse_replication_factor(const ClnSettingValue *value, GError **error)
{
    if (!cln_parse_number(value, error))
        return FALSE;
    if (value->node)
        warn_if_replicated(*(const gint32 *)value->field, value->node->line, value->context);
    return TRUE;
}

/* The tables. If a row has no default, its field inherits the enclosing element's value. */

#define REPLICATION_FACTOR(Struct)                                                                 \
    "ReplicationFactor", CLN_FIELD(parse_replication_factor, Struct, replication_factor),          \
        .min = 1, .max = G_MAXINT32, .decides = CLN_DECIDES_DURABILITY
#define GC_GRACE(Struct)                                                                           \
    "GCGraceSeconds", CLN_FIELD(cln_parse_number, Struct, gc_grace), .max = G_MAXINT32,            \
                                                                     .decides = CLN_DECIDES_EXPIRY

static const ClnSetting schema_rows[] = {
    {"Keyspace", .is_container = TRUE, .wrapper = "Keyspaces", .repeat = CLN_REPEAT_READ,
     .doc = "One for each keyspace."},
    {"Partitioner", CLN_FIELD(parse_partitioner, Defaults, partitioner),
     .default_value = "RandomPartitioner", .decides = CLN_DECIDES_ORDER,
     .doc = "The order of rows. With a cluster, the default is the cluster's."},
    {GC_GRACE(Defaults), .default_value = "864000",
     .doc = "For how long a tombstone suppresses older writes that arrive late."},
    {REPLICATION_FACTOR(Defaults), .default_value = "1",
     .doc = "How many replicas a cluster keeps. There the default is "
            "[up to three](cluster.md#copies). Without a cluster, it is only reported to clients."},
    {NULL},
};
G_STATIC_ASSERT(CLN_DEFAULT_GC_GRACE == 864000);

static const ClnSetting keyspace_rows[] = {
    {"Name", .is_attribute = TRUE, .doc = "Required. Letter case matters."},
    {"ColumnFamily", .is_container = TRUE, .repeat = CLN_REPEAT_READ,
     .doc = "One for each column family."},
    {REPLICATION_FACTOR(ClnKeyspace), .doc = "Overrides the one in `Storage`."},
    {"DataCenter", .is_container = TRUE, .decides = CLN_DECIDES_DURABILITY,
     .repeat = CLN_REPEAT_READ,
     .doc = "Or else one for each data center that [has replicas](#replication)."},
    {NULL},
};

static const ClnSetting family_rows[] = {
    {"Name", .is_attribute = TRUE, .doc = "Required. Letter case matters."},
    {"ColumnType", CLN_FIELD(parse_column_type, ClnFamily, subcomparator), .is_attribute = TRUE,
     .default_value = "Standard", .decides = CLN_DECIDES_ORDER, .doc = "`Standard` or `Super`."},
    {"CompareWith", CLN_FIELD(parse_type, ClnFamily, comparator), .is_attribute = TRUE,
     .default_value = "BytesType", .decides = CLN_DECIDES_ORDER,
     .doc = "The order of columns, or of super columns in a super family."},
    {"CompareSubcolumnsWith", CLN_FIELD(parse_subcomparator, ClnFamily, subcomparator),
     .is_attribute = TRUE, .decides = CLN_DECIDES_ORDER,
     .doc = "The order of the columns inside a super column, if not `BytesType`."},
    {"KeyType", CLN_FIELD(parse_type, ClnFamily, key_type), .is_attribute = TRUE,
     .decides = CLN_DECIDES_ORDER, .default_value = "BytesType",
     .doc = "What a row key must be. It does not change the order of rows."},
    {"ValueType", CLN_FIELD(parse_type, ClnFamily, value_type), .is_attribute = TRUE,
     .decides = CLN_DECIDES_ORDER, .default_value = "BytesType",
     .doc = "What a value must be. `CounterColumnType` makes a family of counters."},
    {"Column", .is_container = TRUE, .repeat = CLN_REPEAT_READ,
     .doc = "One for each column that has its own type or an index."},
    {"DefaultTTLSeconds", CLN_FIELD(cln_parse_number, ClnFamily, default_ttl), .is_attribute = TRUE,
     .default_value = "0", .max = CLN_MAX_TTL, .decides = CLN_DECIDES_EXPIRY,
     .doc = "When a column written without a TTL expires; 0 for never."},
    {GC_GRACE(ClnFamily), .is_attribute = TRUE, .doc = "Overrides the one in `Storage`."},
    {"Comment", CLN_FIELD(cln_parse_text, ClnFamily, comment), .is_attribute = TRUE,
     .doc = "Any text. Clients can read it."},
    {NULL},
};

static const ClnSetting column_rows[] = {
    {"Name", .is_attribute = TRUE, .doc = "The column's name, where names are text or bytes."},
    {"HexName", .is_attribute = TRUE, .doc = "Or else the name's bytes, in hex."},
    {"ValueType", CLN_FIELD(parse_type, Column, type), .is_attribute = TRUE,
     .decides = CLN_DECIDES_ORDER, .doc = "Overrides the family's."},
    {"Indexed", CLN_FIELD(cln_parse_boolean, Column, indexed), .is_attribute = TRUE,
     .default_value = "false", .doc = "`true` lets clients find rows by this column's value."},
    {NULL},
};

static const ClnSetting data_center_rows[] = {
    {"Name", .is_attribute = TRUE, .doc = "Required. As the cluster spells it."},
    {"ReplicationFactor", .parse = cln_parse_number, .is_attribute = TRUE, .max = G_MAXINT32,
     .doc = "Required. The number of replicas there."},
    {NULL},
};

/* These are read only if there is a cluster, and otherwise left to unclaimed.c. Cassandra 0.5 had
 * both in <Storage>, and 0.6 has the first in <Keyspace>. */
static const ClnSetting legacy_rows[] = {{STRATEGY}, {"RackAware"}, {NULL}};
static const ClnSettingTable legacy_settings = {"Storage", legacy_rows};

const ClnSettingTable cln_schema_settings = {"Storage", schema_rows};
const ClnSettingTable cln_keyspace_settings = {"Keyspace", keyspace_rows};
const ClnSettingTable cln_family_settings = {"ColumnFamily", family_rows};
const ClnSettingTable cln_column_settings = {"Column", column_rows};
const ClnSettingTable cln_data_center_settings = {"DataCenter", data_center_rows};

/* Replication */

static void read_data_center(ClnXmlNode *node, const ClnParseContext *context, GTree *replication)
{
    guint factor = 0;
    cln_settings_read(&cln_data_center_settings, node, context, &factor);
    const ClnXmlNode *name = cln_settings_first(&cln_data_center_settings, "Name", node);
    g_autofree char *factor_text = g_strdup_printf("%u", factor);
    if (!name || !*name->value ||
        !cln_settings_first(&cln_data_center_settings, "ReplicationFactor", node))
        cln_setting_error(context, node->line,
                          "a DataCenter needs Name=\"...\" and ReplicationFactor=\"...\"");
    else if (g_str_equal(name->value, CLN_STRATEGY_KEY) || g_str_equal(name->value, CLN_FACTOR_KEY))
        cln_setting_error(context, name->line, "%s cannot name a data center",
                          CLN_QUOTE_TEXT(name->value));
    else if (g_tree_lookup(replication, name->value))
        cln_setting_error(context, name->line, "DataCenter %s is there twice; remove one of them",
                          CLN_QUOTE_TEXT(name->value));
    else
        cln_properties_set(replication, name->value, factor_text);
}

static void read_data_centers(const GPtrArray *nodes, ClnXmlNode *element,
                              const ClnParseContext *context, ClnKeyspace *keyspace)
{
    keyspace->replication = cln_properties_new();
    cln_properties_set(keyspace->replication, CLN_STRATEGY_KEY, "NetworkTopologyStrategy");
    for (guint i = 0; i < nodes->len; i++)
        read_data_center(nodes->pdata[i], context, keyspace->replication);
    if (cln_report_has(context->report, CLN_SEVERITY_ERROR))
        return;

    guint line = ((ClnXmlNode *)nodes->pdata[0])->line;
    const ClnXmlNode *total =
        cln_settings_stated(&cln_keyspace_settings, "ReplicationFactor", element);
    gint32 sum = 0;
    g_autoptr(GError) error = NULL;
    if (!cln_replication_check(keyspace->name, keyspace->replication, &sum, &error))
        cln_report_error(context->report, line, "%s", error->message);
    else if (!sum)
        cln_setting_error(context, line, "no DataCenter has a copy; give one at least 1");
    else if (total && sum != keyspace->replication_factor)
        cln_setting_error(context, total->line,
                          "ReplicationFactor is %d, but its data centers add up to %d; remove it",
                          keyspace->replication_factor, sum);
    else if (!total)
        warn_if_replicated(sum, line, context);
    keyspace->replication_factor = sum;
}

/* Finds a replication strategy in the syntax of Cassandra 0.4 to 0.6. */
static const ClnXmlNode *find_strategy(ClnXmlNode *parent)
{
    const ClnXmlNode *strategy = cln_settings_stated(&legacy_settings, STRATEGY, parent);
    const ClnXmlNode *flag = cln_settings_first(&legacy_settings, "RackAware", parent);
    if (strategy)
        return strategy;
    return flag && !g_ascii_strcasecmp(flag->value, "true") ? flag : NULL;
}

/* Whether @strategy puts replicas on the next nodes of the ring, ignoring racks and data
 * centers. */
static gboolean is_simple(const ClnXmlNode *strategy)
{
    return g_regex_match_simple("^(\\Q" CLN_LOCATOR_PACKAGE "\\E)?(RackUnaware|Simple)(Strategy)?$",
                                strategy->value, G_REGEX_CASELESS, 0);
}

/* Reads the <DataCenter> children of @element into @keyspace, whose replication factor is already
 * set. With a cluster, it also refuses an old strategy that SimpleStrategy cannot reproduce, and
 * sets CLN_FACTOR_UNSPECIFIED if the file gives the keyspace no factor. */
static void read_replication(ClnXmlNode *storage, ClnXmlNode *element,
                             const ClnParseContext *context, ClnKeyspace *keyspace)
{
    g_autoptr(GPtrArray) nodes = cln_settings_claim(&cln_keyspace_settings, "DataCenter", element);
    if (nodes->len)
        read_data_centers(nodes, element, context, keyspace);
    if (!context->has_cluster)
        return;
    if (!nodes->len && !cln_settings_stated(&cln_keyspace_settings, "ReplicationFactor", element) &&
        !cln_settings_stated(&cln_schema_settings, "ReplicationFactor", storage))
        keyspace->replication_factor = CLN_FACTOR_UNSPECIFIED;
    const ClnXmlNode *inherited = find_strategy(storage), *own = find_strategy(element);
    const ClnXmlNode *strategy = own ? own : inherited;
    if (strategy && !nodes->len && !is_simple(strategy))
        cln_setting_error(context, strategy->line,
                          "a cluster cannot place replicas as %s %s did; add <DataCenter "
                          "Name=\"...\" ReplicationFactor=\"...\"/> to the keyspace for each data "
                          "center",
                          strategy->name, CLN_QUOTE_TEXT(strategy->value));
}

/* Keyspaces, families and columns */

static const ClnXmlNode *require_name(const ClnSettingTable *table, ClnXmlNode *node,
                                      ClnReport *report)
{
    const ClnXmlNode *name = cln_settings_first(table, "Name", node);
    if (!name)
        cln_report_error(report, node->line, "this %s has no name; add Name=\"...\" to its tag",
                         table->element);
    return name;
}

static gboolean read_column_name(ClnXmlNode *node, const ClnType *type, ClnBuffer *name,
                                 GError **error)
{
    const ClnXmlNode *text = cln_settings_first(&cln_column_settings, "Name", node);
    const ClnXmlNode *hex = cln_settings_first(&cln_column_settings, "HexName", node);
    if (!text == !hex)
        return cln_invalid(error, "a Column needs either Name=\"...\" or HexName=\"...\"");
    if (hex) {
        const char *digits = g_ascii_strncasecmp(hex->value, "0x", 2) ? hex->value : hex->value + 2;
        return cln_text_parse_hex(cln_bytes_of(digits), name) ||
               cln_invalid(error, "cannot use HexName %s; write two hex digits for each byte",
                           CLN_QUOTE_TEXT(hex->value));
    }
    /* Only a textual comparator takes a name as text. For example, any eight letters are a valid
     * LongType, but not the number that was meant. */
    cln_buffer_append(name, cln_bytes_of(text->value));
    return cln_type_may_be_text(type) ||
           cln_invalid(error, "a name of %s is not text; in place of Name %s, give HexName",
                       type->name, CLN_QUOTE_TEXT(text->value));
}

static void read_column(ClnXmlNode *node, const ClnParseContext *context, ClnFamily *family)
{
    Column wanted = {family->value_type};
    cln_settings_read(&cln_column_settings, node, context, &wanted);
    g_auto(ClnBuffer) name = {0};
    g_autoptr(GError) error = NULL;
    if (!read_column_name(node, cln_family_column_type(family), &name, &error)) {
        cln_setting_error(context, node->line, "%s", error->message);
        return;
    }
    ClnColumnDef *column =
        cln_family_add_column(family, cln_buffer_bytes(&name), wanted.type, &error);
    if (!column)
        cln_report_error(context->report, node->line, "%s", error->message);
    else if (wanted.indexed)
        cln_family_index_column(family, column, NULL);
}

/* The file allows names that CQL does not, and a cluster's tables are created with CQL. */
static void check_name(const char *what, const ClnXmlNode *name, const ClnParseContext *context)
{
    g_autoptr(GError) error = NULL;
    if (context->has_cluster && !cln_change_check_name(what, name->value, &error))
        cln_report_unservable(context->report, name->line, "%s%s", context->subject,
                              error->message);
}

static void read_family(ClnXmlNode *node, const Defaults *defaults, ClnParseContext context,
                        ClnSchema *schema, const ClnKeyspace *keyspace)
{
    const ClnXmlNode *name = require_name(&cln_family_settings, node, context.report);
    if (!name)
        return;
    g_autoptr(GError) error = NULL;
    if (!cln_keyspace_check_new_name(keyspace, name->value, &error)) {
        cln_report_error(context.report, name->line, "%s%s", context.subject, error->message);
        return;
    }
    ClnFamily *family = cln_family_new(keyspace->name, name->value);
    check_name("a column family in a cluster", name, &context);
    g_autofree char *subject = g_strdup_printf("column family \"%s\": ", family->name);
    context.subject = subject;
    family->gc_grace = defaults->gc_grace;
    cln_settings_read(&cln_family_settings, node, &context, family);

    g_autoptr(GPtrArray) columns = cln_settings_claim(&cln_family_settings, "Column", node);
    for (guint i = 0; i < columns->len; i++)
        read_column(columns->pdata[i], &context, family);
    if (!cln_family_check(family, &error))
        cln_report_error(context.report, node->line, "%s", error->message);
    cln_schema_put_family(schema, family);
}

static void read_keyspace(ClnXmlNode *node, const Defaults *defaults, ClnParseContext context,
                          ClnSchema *schema)
{
    const ClnXmlNode *name = require_name(&cln_keyspace_settings, node, context.report);
    if (!name)
        return;
    g_autoptr(GError) error = NULL;
    ClnKeyspace *keyspace = cln_schema_add_keyspace(schema, name->value, &error);
    if (!keyspace) {
        cln_report_error(context.report, name->line, "%s", error->message);
        return;
    }
    check_name("a keyspace in a cluster", name, &context);
    g_autofree char *subject = g_strdup_printf("keyspace \"%s\": ", keyspace->name);
    context.subject = subject;
    keyspace->replication_factor = defaults->replication_factor;
    cln_settings_read(&cln_keyspace_settings, node, &context, keyspace);
    read_replication(defaults->storage, node, &context, keyspace);

    g_autoptr(GPtrArray) families =
        cln_settings_claim(&cln_keyspace_settings, "ColumnFamily", node);
    for (guint i = 0; i < families->len; i++)
        read_family(families->pdata[i], defaults, context, schema, keyspace);
}

void cln_keyspaces_read(ClnXmlNode *storage, const ClnParseContext *context, ClnConfig *config)
{
    ClnSchema *schema = config->schema = cln_schema_new();
    Defaults defaults = {storage};
    cln_settings_read(&cln_schema_settings, storage, context, &defaults);
    schema->partitioner = defaults.partitioner;
    config->gc_grace = defaults.gc_grace;
    config->takes_any_partitioner =
        context->has_cluster && !cln_settings_stated(&cln_schema_settings, "Partitioner", storage);

    g_autoptr(GPtrArray) keyspaces = cln_settings_claim(&cln_schema_settings, "Keyspace", storage);
    for (guint i = 0; i < keyspaces->len; i++)
        read_keyspace(keyspaces->pdata[i], &defaults, *context, schema);
}
