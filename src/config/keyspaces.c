#include "config/keyspaces.h"

#include "base/error.h"
#include "config/kinds.h"
#include "config/placement.h"
#include "model/change.h"

/* What <Storage> says of all keyspaces. */
typedef struct {
    ClnNode *storage;
    const ClnPartitioner *partitioner;
    gint32 replication_factor;
    gint32 gc_grace;
} Shared;

/* What a <Column> says. */
typedef struct {
    const ClnType *type;
    gboolean indexed;
} Column;

/* Kinds */

static gboolean parse_partitioner(const ClnSetting *setting G_GNUC_UNUSED, const char *value,
                                  const ClnScope *scope G_GNUC_UNUSED, void *field, GError **error)
{
    return (*(const ClnPartitioner **)field = cln_partitioner_find(value, error)) != NULL;
}

static const ClnType *load_plugin_file(const char *file, const ClnScope *scope, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(file, scope->directory);
    for (const char *const *next = scope->plugin_dirs; !g_file_test(path, G_FILE_TEST_IS_REGULAR);
         next++) {
        if (!*next) {
            g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID,
                        "there is no plug-in file %s; give its path from %s, or put it in %s",
                        CLN_QUOTE_TEXT(file), scope->directory, *scope->plugin_dirs);
            return NULL;
        }
        g_free(path);
        path = g_canonicalize_filename(file, *next);
    }
    return cln_type_load(path, error);
}

static gboolean parse_type(const ClnSetting *setting G_GNUC_UNUSED, const char *value,
                           const ClnScope *scope, void *field, GError **error)
{
    const ClnType *type = g_str_has_suffix(value, ".so") || strchr(value, '/')
                              ? load_plugin_file(value, scope, error)
                              : cln_type_find(value, scope->plugin_dirs, error);
    if (type)
        *(const ClnType **)field = type;
    return type != NULL;
}

/* A family is super by having a subcomparator, so these two kinds share that field. */

static gboolean parse_column_type(const ClnSetting *setting G_GNUC_UNUSED, const char *value,
                                  const ClnScope *scope G_GNUC_UNUSED, void *field, GError **error)
{
    gboolean is_standard = !g_ascii_strcasecmp(value, "Standard");
    *(const ClnType **)field = is_standard ? NULL : cln_type_bytes();
    return is_standard || !g_ascii_strcasecmp(value, "Super") ||
           cln_invalid(error, "there is no type %s; write Standard or Super",
                       CLN_QUOTE_TEXT(value));
}

static gboolean parse_subcomparator(const ClnSetting *setting, const char *value,
                                    const ClnScope *scope, void *field, GError **error)
{
    if (!*(const ClnType **)field)
        return cln_invalid(error,
                           "a standard family has no subcolumns for %s to order; add "
                           "ColumnType=\"Super\", or remove this attribute",
                           CLN_QUOTE_TEXT(value));
    return parse_type(setting, value, scope, field, error);
}

static const ClnKind partitioner = {parse_partitioner};
static const ClnKind comparator = {parse_type};
static const ClnKind column_type = {parse_column_type};
static const ClnKind subcomparator = {parse_subcomparator};

/* Tables. Where a row has no fallback, its field starts with the enclosing element's value. */

#define FIELD(of_kind, type, member) .kind = &(of_kind), .offset = offsetof(type, member)
#define REPLICATION_FACTOR(type)                                                                   \
    "ReplicationFactor", FIELD(cln_kind_number, type, replication_factor),                         \
        .least = 1, .most = G_MAXINT32, .decides = CLN_DECIDES_DURABILITY,                         \
        .review = cln_placement_review_factor
#define GC_GRACE(type)                                                                             \
    "GCGraceSeconds", FIELD(cln_kind_number, type, gc_grace), .most = G_MAXINT32,                  \
                                                              .decides = CLN_DECIDES_EXPIRY

static const ClnSetting schema_rows[] = {
    {"Keyspace", .is_container = TRUE, .wrapper = "Keyspaces", .repeat = CLN_REPEAT_READ,
     .doc = "One for each keyspace."},
    {"Partitioner", FIELD(partitioner, Shared, partitioner), .fallback = "RandomPartitioner",
     .decides = CLN_DECIDES_ORDER,
     .doc = "The order of rows. With a cluster, the default is the cluster's."},
    {GC_GRACE(Shared), .fallback = "864000",
     .doc = "For how long a delete suppresses older writes that arrive late."},
    {REPLICATION_FACTOR(Shared), .fallback = "1",
     .doc =
         "How many copies a cluster keeps. There the default is [up to three](cluster.md#copies). "
         "Without a cluster, it is only reported to clients."},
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
     .doc = "Or else one for each data center that [keeps copies](#replication)."},
    {NULL},
};

static const ClnSetting family_rows[] = {
    {"Name", .is_attribute = TRUE, .doc = "Required. Letter case matters."},
    {"ColumnType", FIELD(column_type, ClnFamily, subcomparator), .is_attribute = TRUE,
     .fallback = "Standard", .decides = CLN_DECIDES_ORDER, .doc = "`Standard` or `Super`."},
    {"CompareWith", FIELD(comparator, ClnFamily, comparator), .is_attribute = TRUE,
     .fallback = "BytesType", .decides = CLN_DECIDES_ORDER,
     .doc = "The order of columns, or of super columns in a super family."},
    {"CompareSubcolumnsWith", FIELD(subcomparator, ClnFamily, subcomparator), .is_attribute = TRUE,
     .decides = CLN_DECIDES_ORDER,
     .doc = "The order of the columns inside a super column, if not `BytesType`."},
    {"KeyType", FIELD(comparator, ClnFamily, key_type), .is_attribute = TRUE,
     .decides = CLN_DECIDES_ORDER, .fallback = "BytesType",
     .doc = "What a row key must be. It does not change the order of rows."},
    {"ValueType", FIELD(comparator, ClnFamily, value_type), .is_attribute = TRUE,
     .decides = CLN_DECIDES_ORDER, .fallback = "BytesType",
     .doc = "What a value must be. `CounterColumnType` makes a family of counters."},
    {"Column", .is_container = TRUE, .repeat = CLN_REPEAT_READ,
     .doc = "One for each column that has its own type or an index."},
    {"DefaultTTLSeconds", FIELD(cln_kind_number, ClnFamily, default_ttl), .is_attribute = TRUE,
     .fallback = "0", .most = CLN_LONGEST_TTL, .decides = CLN_DECIDES_EXPIRY,
     .doc = "When a column written without a TTL expires; 0 for never."},
    {GC_GRACE(ClnFamily), .is_attribute = TRUE, .doc = "Overrides the one in `Storage`."},
    {"Comment", FIELD(cln_kind_text, ClnFamily, comment), .is_attribute = TRUE,
     .doc = "Any text. Clients can read it."},
    {NULL},
};

static const ClnSetting column_rows[] = {
    {"Name", .is_attribute = TRUE, .doc = "The column's name, where names are text or bytes."},
    {"HexName", .is_attribute = TRUE, .doc = "Or else the name's bytes, in hex."},
    {"ValueType", FIELD(comparator, Column, type), .is_attribute = TRUE,
     .decides = CLN_DECIDES_ORDER, .doc = "Overrides the family's."},
    {"Indexed", FIELD(cln_kind_truth, Column, indexed), .is_attribute = TRUE, .fallback = "false",
     .doc = "`true` lets clients find rows by this column's value."},
    {NULL},
};

const ClnSettingTable cln_schema_settings = {"Storage", schema_rows};
const ClnSettingTable cln_keyspace_settings = {"Keyspace", keyspace_rows};
const ClnSettingTable cln_family_settings = {"ColumnFamily", family_rows};
const ClnSettingTable cln_column_settings = {"Column", column_rows};

/* Reading */

static const ClnNode *require_name(const ClnSettingTable *table, ClnNode *node, ClnReport *report)
{
    const ClnNode *name = cln_settings_first(table, "Name", node);
    if (!name)
        cln_report_error(report, node->line, "this %s has no name; add Name=\"...\" to its tag",
                         table->element);
    return name;
}

/* Eight letters would pass as a LongType, and name some other column than was meant. */
static gboolean read_text_name(const char *text, const ClnType *comparator_type, ClnBuffer *name,
                               GError **error)
{
    cln_buffer_append(name, cln_bytes_of(text));
    return cln_type_may_be_text(comparator_type) ||
           cln_invalid(error, "a name of %s is not text; in place of Name %s, give HexName",
                       comparator_type->name, CLN_QUOTE_TEXT(text));
}

static gboolean read_hex_name(const char *text, ClnBuffer *name, GError **error)
{
    const char *digits = g_ascii_strncasecmp(text, "0x", 2) ? text : text + 2;
    return (strlen(digits) % 2 == 0 && cln_buffer_append_unhexed(name, cln_bytes_of(digits))) ||
           cln_invalid(error, "cannot use HexName %s; write two hex digits for each byte",
                       CLN_QUOTE_TEXT(text));
}

static gboolean read_column_name(ClnNode *node, const ClnFamily *family, ClnBuffer *name,
                                 GError **error)
{
    const ClnNode *text = cln_settings_first(&cln_column_settings, "Name", node);
    const ClnNode *hex = cln_settings_first(&cln_column_settings, "HexName", node);
    if (!text == !hex)
        return cln_invalid(error, "a Column needs either Name=\"...\" or HexName=\"...\"");
    return text ? read_text_name(text->value, cln_family_column_type(family), name, error)
                : read_hex_name(hex->value, name, error);
}

static void read_column(ClnNode *node, const ClnScope *scope, ClnFamily *family)
{
    Column wanted = {family->value_type};
    cln_settings_read(&cln_column_settings, node, scope, &wanted);
    g_auto(ClnBuffer) name = {0};
    g_autoptr(GError) error = NULL;
    if (!read_column_name(node, family, &name, &error)) {
        cln_report_error(scope->report, node->line, "%s%s", scope->subject, error->message);
        return;
    }
    ClnColumnDef *column =
        cln_family_add_column(family, cln_buffer_bytes(&name), wanted.type, &error);
    if (!column)
        cln_report_error(scope->report, node->line, "%s", error->message);
    else if (wanted.indexed)
        cln_family_index_column(family, column, NULL);
}

/* The file allows more than CQL does. */
static void review_name(const char *kind, const ClnNode *name, const ClnScope *scope)
{
    g_autoptr(GError) error = NULL;
    if (scope->has_cluster && !cln_change_check_name(kind, name->value, &error))
        cln_report_add(scope->report, CLN_NOTE_UNSERVABLE, name->line, "%s%s", scope->subject,
                       error->message);
}

static void read_family(ClnNode *node, const Shared *shared, ClnScope scope, ClnKeyspace *keyspace)
{
    const ClnNode *name = require_name(&cln_family_settings, node, scope.report);
    if (!name)
        return;
    g_autoptr(GError) error = NULL;
    ClnFamily *family = cln_keyspace_add_family(keyspace, name->value, &error);
    if (!family) {
        cln_report_error(scope.report, name->line, "%s%s", scope.subject, error->message);
        return;
    }
    review_name("a column family in a cluster", name, &scope);
    g_autofree char *subject = g_strdup_printf("column family \"%s\": ", family->name);
    scope.subject = subject;
    family->gc_grace = shared->gc_grace;
    cln_settings_read(&cln_family_settings, node, &scope, family);

    g_autoptr(GPtrArray) columns = cln_settings_claim(&cln_family_settings, "Column", node);
    for (guint i = 0; i < columns->len; i++)
        read_column(columns->pdata[i], &scope, family);
    if (!cln_family_check(family, &error))
        cln_report_error(scope.report, node->line, "%s", error->message);
}

static void read_keyspace(ClnNode *node, const Shared *shared, ClnScope scope, ClnSchema *schema)
{
    const ClnNode *name = require_name(&cln_keyspace_settings, node, scope.report);
    if (!name)
        return;
    g_autoptr(GError) error = NULL;
    ClnKeyspace *keyspace = cln_schema_add_keyspace(schema, name->value, &error);
    if (!keyspace) {
        cln_report_error(scope.report, name->line, "%s", error->message);
        return;
    }
    review_name("a keyspace in a cluster", name, &scope);
    g_autofree char *subject = g_strdup_printf("keyspace \"%s\": ", keyspace->name);
    scope.subject = subject;
    keyspace->replication_factor = shared->replication_factor;
    cln_settings_read(&cln_keyspace_settings, node, &scope, keyspace);
    cln_placement_read(shared->storage, node, &scope, keyspace);

    g_autoptr(GPtrArray) families =
        cln_settings_claim(&cln_keyspace_settings, "ColumnFamily", node);
    for (guint i = 0; i < families->len; i++)
        read_family(families->pdata[i], shared, scope, keyspace);
}

void cln_keyspaces_read(ClnNode *storage, const ClnScope *scope, ClnConfig *config)
{
    ClnSchema *schema = config->schema = cln_schema_new();
    Shared shared = {storage};
    cln_settings_read(&cln_schema_settings, storage, scope, &shared);
    schema->partitioner = shared.partitioner;
    config->gc_grace = shared.gc_grace;
    const ClnNode *stated = cln_settings_first(&cln_schema_settings, "Partitioner", storage);
    config->takes_any_partitioner = scope->has_cluster && !(stated && *stated->value);

    g_autoptr(GPtrArray) keyspaces = cln_settings_claim(&cln_schema_settings, "Keyspace", storage);
    for (guint i = 0; i < keyspaces->len; i++)
        read_keyspace(keyspaces->pdata[i], &shared, *scope, schema);
}
