#include "config/unused.h"

#include "base/bytes.h"
#include "config/cluster.h"
#include "config/keyspaces.h"
#include "config/placement.h"
#include "config/server.h"
#include "config/spelling.h"

const ClnSettingTable *const cln_setting_tables[] = {
    &cln_server_settings, &cln_schema_settings,      &cln_keyspace_settings, &cln_family_settings,
    &cln_column_settings, &cln_data_center_settings, &cln_cluster_settings,  NULL,
};

/* Names from Cassandra's files that mean nothing here, wherever they stand. */
/* clang-format off */
static const char *const ignored_names[] = {
    /* The ring */
    "AutoBootstrap", "ControlPort", "DoConsistencyChecksBoolean", "EndPointSnitch",
    "HintedHandoffEnabled", "InitialToken", "ListenAddress", "MulticastChannel",
    "PhiConvictThreshold", "RackAware", "ReplicaPlacementStrategy", "RpcTimeoutInMillis", "Seed",
    "Seeds", "StoragePort", "ZookeeperAddress",
    /* Directories */
    "BootstrapFileDirectory", "CalloutLocation", "MetadataDirectory", "SavedCachesDirectory",
    "StagingFileDirectory",
    /* The commit log */
    "CommitLogFastSync", "CommitLogRotationThresholdInMB", "CommitLogSyncBatchWindowInMS",
    "CommitLogSyncDelay",
    /* Memtables */
    "BinaryMemtableSizeInMB", "BinaryMemtableThroughputInMB", "FlushPeriodInMinutes",
    "MemtableFlushAfterMinutes", "MemtableLifetimeInDays", "MemtableObjectCountInMillions",
    "MemtableOperationsInMillions", "MemtableSizeInMB", "MemtableThroughputInMB",
    /* Files and caches */
    "ColumnIndexSizeInKB", "DiskAccessMode", "FlushDataBufferSizeInMB", "FlushIndexBufferSizeInMB",
    "IndexInterval", "KeyCacheSavePeriodInSeconds", "KeysCached", "KeysCachedFraction",
    "RowCacheSavePeriodInSeconds", "RowsCached", "RowWarningThresholdInMB", "SlicedBufferSizeInKB",
    "SnapshotBeforeCompaction",
    /* Threads, transport and monitoring */
    "ConcurrentReads", "ConcurrentWrites", "GangliaServer", "GangliaServers", "HttpPort",
    "ThriftFramedTransport",
};
/* clang-format on */

/* Real files have these, although Cassandra 0.6 never read them. To act on them now would refuse
 * writes that have always been accepted. */
static const struct {
    const char *name;
    const char *instead;
} inert_names[] = {
    {"DefaultValidationClass", "ValueType"},
    {"KeyValidationClass", "KeyType"},
};

/* Names of Cassandra 0.3, whose orders no comparator reproduces. */
static const struct {
    const char *name;
    const char *remedy;
} obsolete_names[] = {
    {"Tables", "write Keyspaces and Keyspace for Tables and Table, and CompareWith for ColumnSort"},
    {"Table", "write Keyspace"},
    {"ColumnSort", "choose a comparator with CompareWith"},
};

/* Parts of the names that people and later versions of Cassandra have for a setting, without
 * capitals or underscores. "^" and "$" stand for the ends of a name. The first that fits counts. */
static const struct {
    const char *part;
    const char *setting;
} synonyms[] = {
    {"^ttl", "DefaultTTLSeconds"},
    {"ttl$", "DefaultTTLSeconds"},
    {"defaultttl", "DefaultTTLSeconds"},
    {"timetolive", "DefaultTTLSeconds"},
    {"expir", "DefaultTTLSeconds"},
    {"grace$", "GCGraceSeconds"},
    {"gcgrace", "GCGraceSeconds"},
    {"^graceperiod", "GCGraceSeconds"},
    {"^gcsec", "GCGraceSeconds"},
    {"comparatordir", "ComparatorDirectory"},
    {"subcompar", "CompareSubcolumnsWith"},
    {"comparesub", "CompareSubcolumnsWith"},
    {"compar", "CompareWith"},
    {"^sort", "CompareWith"},
    {"^order", "CompareWith"},
    {"roworder", "Partitioner"},
    {"keyorder", "Partitioner"},
    {"order$", "CompareWith"},
    {"^reversed", "CompareWith"},
    {"familytype", "ColumnType"},
    {"super$", "ColumnType"},
    {"partitioner", "Partitioner"},
    {"syncperiod", "CommitLogSyncPeriodInMS"},
    {"logsync", "CommitLogSync"},
    {"^sync", "CommitLogSync"},
    {"fsync", "CommitLogSync"},
    {"durab", "CommitLogSync"},
    {"logdir", "CommitLogDirectory"},
    {"commitlogmode", "CommitLogSync"},
    {"commitlogpath", "CommitLogDirectory"},
    {"commitlogloc", "CommitLogDirectory"},
    {"datadir", "DataFileDirectory"},
    {"^datafile", "DataFileDirectory"},
    {"^datapath", "DataFileDirectory"},
    {"^storagedir", "DataFileDirectory"},
    {"replicationfactor", "ReplicationFactor"},
    {"^replicas$", "ReplicationFactor"},
    {"replicafactor", "ReplicationFactor"},
    {"requirelogin", "Authenticator"},
    {"passwdmode", "PasswordMode"},
    {"passw", "PasswordFile"},
    {"^users$", "PasswordFile"},
    {"^access", "AccessFile"},
    {"authori", "AccessFile"},
};

/* Parts, written in the same way, of names that are about something else, as RowCacheTTL is. */
static const char *const harmless[] = {"^version$", "^accesslog", "cache", "^hint"};

typedef struct {
    ClnReport *report;
    GPtrArray *ignored; /* the ignored names met so far, once each */
} Survey;

/* The nearest known name */

typedef struct {
    const char *name;
    guint distance;
    const ClnSettingTable *table; /* both NULL for an ignored name */
    const ClnSetting *row;
} Match;

static void consider(Match *best, const char *written, Match candidate)
{
    enum {
        SHORTEST_WORD = 4,
    };
    gint64 length = (gint64)strlen(written), longer_by = length - (gint64)strlen(candidate.name);
    /* No distance is less than the difference in length, which is far quicker to find. */
    candidate.distance = ABS(longer_by) < best->distance
                             ? cln_spelling_distance(written, candidate.name)
                             : G_MAXUINT;
    /* "Type" is nearer to "ColumnType" than to any other short name. Of an ignored name only the
     * start counts, or else "DataDirectory" would pass for "MetadataDirectory". */
    if (length >= SHORTEST_WORD &&
        (candidate.row ? cln_spelling_contains(candidate.name, written)
                       : !g_ascii_strncasecmp(candidate.name, written, (gsize)length)))
        candidate.distance = MIN(candidate.distance, CLN_LIKELY_SLIP - 1);
    if (candidate.distance < best->distance)
        *best = candidate;
}

static void consider_table(Match *best, const char *written, const ClnSettingTable *table)
{
    for (const ClnSetting *row = table->rows; row->name; row++) {
        consider(best, written, (Match){row->name, 0, table, row});
        if (row->wrapper)
            consider(best, written, (Match){row->wrapper, 0, table, row});
    }
}

/* Of names that are equally near, prefers one that belongs in @parent. Where none is nearer than
 * @limit, the match has no name. */
static Match find_nearest(const char *written, const ClnNode *parent, guint limit)
{
    Match best = {.distance = limit};
    for (const ClnSettingTable *const *table = cln_setting_tables; *table; table++) {
        if (cln_node_is(parent, (*table)->element))
            consider_table(&best, written, *table);
    }
    for (const ClnSettingTable *const *table = cln_setting_tables; *table; table++)
        consider_table(&best, written, *table);
    for (gsize i = 0; i < G_N_ELEMENTS(ignored_names); i++)
        consider(&best, written, (Match){ignored_names[i]});
    return best;
}

/* Returns the setting that @node was probably meant to be, or a match without a name. */
static Match find_meant(const ClnNode *node, const ClnNode *parent)
{
    g_autofree char *bare = cln_spelling_simplify(node->name);
    g_autofree char *marked = g_strconcat("^", bare, "$", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(harmless); i++) {
        if (strstr(marked, harmless[i]))
            return (Match){0};
    }
    Match match = find_nearest(bare, parent, CLN_LIKELY_SLIP + 1);
    /* Three changes turn a short name into too many others, so a synonym comes before those. It
     * also comes before a harmless setting: "Comparator" hardly means ComparatorDirectory. */
    if (match.distance < CLN_LIKELY_SLIP && (!match.row || match.row->decides))
        return match;
    for (gsize i = 0; i < G_N_ELEMENTS(synonyms); i++) {
        if (strstr(marked, synonyms[i].part))
            return find_nearest(synonyms[i].setting, parent, 1);
    }
    return match;
}

/* Returns where the setting belongs, such as "directly inside <Storage>", for the caller to free.
 */
static char *place_of(Match match)
{
    const ClnSetting *row = match.row;
    return g_strdup_printf(
        "%s <%s>", row->is_attribute ? "among the attributes of" : "directly inside",
        row->wrapper && match.name != row->wrapper ? row->wrapper : match.table->element);
}

static const char *kind_of(const ClnNode *node)
{
    return node->is_attribute ? "attribute" : "element";
}

/* Near misses of the settings that decide durability, expiry, order or access */

static gboolean refuse_near_miss(const ClnNode *node, const ClnNode *parent, ClnReport *report)
{
    Match match = find_meant(node, parent);
    /* Cassandra 0.7's <Authority>AllowAllAuthority</Authority> asks for nothing. */
    if (!match.row || !match.row->decides || cln_spelling_contains(node->value, "AllowAll"))
        return FALSE;
    g_autofree char *place = place_of(match);
    if (cln_node_is(node, match.name))
        cln_report_error(report, node->line,
                         "%s would be ignored here, and it decides %s; put it %s, or remove it",
                         match.name, match.row->decides, place);
    else
        cln_report_error(report, node->line,
                         "unknown %s %s looks like %s, which decides %s; write %s %s, or remove it",
                         kind_of(node), CLN_QUOTE_TEXT(node->name), match.name, match.row->decides,
                         match.name, place);
    return TRUE;
}

/* Such as <CommitLogSync value="batch"/>, which is an empty element and so the default. */
static gboolean refuse_inside_setting(const ClnNode *node, const ClnNode *parent, ClnReport *report)
{
    if (!parent->decides || !parent->has_value)
        return FALSE;
    cln_report_error(report, node->line,
                     "the %s %s would be ignored, and %s decides %s; write only its value, as in "
                     "<%s>VALUE</%s>",
                     kind_of(node), CLN_QUOTE_TEXT(node->name), parent->name, parent->decides,
                     parent->name, parent->name);
    return TRUE;
}

static const ClnSetting *find_deciding(const char *text,
                                       gboolean (*fits)(const char *text, const char *name))
{
    for (const ClnSettingTable *const *table = cln_setting_tables; *table; table++) {
        for (const ClnSetting *row = (*table)->rows; row->name; row++) {
            if (row->decides && fits(text, row->name))
                return row;
        }
    }
    return NULL;
}

static gboolean is_almost(const char *written, const char *name)
{
    return strlen(written) + 1 >= strlen(name) && cln_spelling_distance(written, name) <= 1;
}

/* Forks of Cassandra have elements of their own, with any names inside. So here only a name that
 * is all but exact counts. */
static void refuse_inside_unknown(const ClnNode *node, const ClnNode *unknown, ClnReport *report)
{
    for (guint i = 0; i < node->children->len; i++) {
        const ClnNode *child = node->children->pdata[i];
        const ClnSetting *row = child->reported ? NULL : find_deciding(child->name, is_almost);
        if (row)
            cln_report_error(report, child->line,
                             "%s decides %s, and would be ignored with the %s around it on line "
                             "%u; correct or remove that element",
                             row->name, row->decides, CLN_QUOTE_TEXT(unknown->name), unknown->line);
        refuse_inside_unknown(child, unknown, report);
    }
}

/* A tag that was closed too early leaves its last attributes as text. */
static void report_loose_text(const ClnNode *node, ClnReport *report)
{
    gboolean is_costly = node->decides || find_deciding(node->value, cln_spelling_contains);
    cln_report_add(report, is_costly ? CLN_NOTE_ERROR : CLN_NOTE_WARNING, node->line,
                   "the text %s in <%s> %s ignored; remove it, or put it in its element",
                   CLN_QUOTE_TEXT(node->value), node->name, is_costly ? "would be" : "is");
}

static void warn_of_unknown(const ClnNode *node, const ClnNode *parent, ClnReport *report)
{
    /* The search is the costly part, and a full report would not show its result. */
    Match match = cln_report_is_full(report, CLN_NOTE_WARNING)
                      ? (Match){""}
                      : find_nearest(node->name, parent, G_MAXUINT);
    g_autofree char *place = match.row && !match.distance ? place_of(match) : NULL;
    if (place)
        cln_report_warning(report, node->line, "%s is ignored here; it belongs %s", match.name,
                           place);
    else
        cln_report_warning(report, node->line,
                           "unknown %s %s is ignored; the nearest known name is %s", kind_of(node),
                           CLN_QUOTE_TEXT(node->name), match.name);
}

/* The walk */

static gboolean refuse_obsolete(const ClnNode *node, ClnReport *report)
{
    for (gsize i = 0; i < G_N_ELEMENTS(obsolete_names); i++) {
        if (cln_node_is(node, obsolete_names[i].name)) {
            cln_report_error(report, node->line,
                             "%s is from the format of Cassandra 0.3, which has no comparators; %s",
                             obsolete_names[i].name, obsolete_names[i].remedy);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean warn_of_inert(const ClnNode *node, ClnReport *report)
{
    for (gsize i = 0; i < G_N_ELEMENTS(inert_names); i++) {
        if (cln_node_is(node, inert_names[i].name)) {
            cln_report_warning(report, node->line,
                               "%s is ignored, as it was by Cassandra 0.6; to have writes checked, "
                               "write %s",
                               inert_names[i].name, inert_names[i].instead);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean claim_ignored(ClnNode *node, Survey *survey)
{
    for (gsize i = 0; i < G_N_ELEMENTS(ignored_names); i++) {
        if (cln_node_is(node, ignored_names[i])) {
            if (!g_ptr_array_find(survey->ignored, ignored_names[i], NULL))
                g_ptr_array_add(survey->ignored, (gpointer)ignored_names[i]);
            node->claimed = node->has_value = TRUE;
            return TRUE;
        }
    }
    return FALSE;
}

static void report_unclaimed(const ClnNode *node, const ClnNode *parent, ClnReport *report)
{
    if (refuse_obsolete(node, report) || warn_of_inert(node, report) ||
        refuse_inside_setting(node, parent, report) || refuse_near_miss(node, parent, report))
        return;
    warn_of_unknown(node, parent, report);
    refuse_inside_unknown(node, node, report);
}

static void survey_element(const ClnNode *parent, Survey *survey)
{
    if (!parent->has_value && *parent->value && !parent->reported)
        report_loose_text(parent, survey->report);
    for (guint i = 0; i < parent->children->len; i++) {
        ClnNode *node = parent->children->pdata[i];
        if (node->claimed || claim_ignored(node, survey))
            survey_element(node, survey);
        else if (!node->reported)
            report_unclaimed(node, parent, survey->report);
    }
}

void cln_unused_report(ClnNode *storage, ClnReport *report)
{
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    survey_element(storage, &(Survey){report, ignored});
    if (!ignored->len)
        return;
    g_autofree char *names = g_strjoinv(", ", (char **)ignored->pdata);
    cln_report_warning(report, CLN_WHOLE_FILE, "ignored, because they mean nothing here: %s",
                       names);
}
