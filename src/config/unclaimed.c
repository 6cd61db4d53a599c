/* Reports the elements and attributes that no table of settings has claimed. */
#include "config/config-private.h"
#include "config/typos.h"

const ClnSettingTable *const cln_setting_tables[] = {
    &cln_server_settings, &cln_schema_settings,      &cln_keyspace_settings, &cln_family_settings,
    &cln_column_settings, &cln_data_center_settings, &cln_cluster_settings,  NULL,
};

/* Cassandra's settings that have no meaning here. They are ignored in any position. */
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

#define INERT "is ignored, as it was by Cassandra 0.6; to have writes checked, write "
#define OBSOLETE "is from the format of Cassandra 0.3, which has no comparators; "

/* Old names that have a diagnostic of their own. */
static const struct {
    const char *name;
    ClnSeverity severity;
    const char *message;
} old_names[] = {
    /* Real files have these, although Cassandra 0.6 never read them. Enforcing them would refuse
     * writes that have always been accepted. */
    {"DefaultValidationClass", CLN_SEVERITY_WARNING, INERT "ValueType"},
    {"KeyValidationClass", CLN_SEVERITY_WARNING, INERT "KeyType"},
    /* No comparator reproduces the column orders of Cassandra 0.3. */
    {"Tables", CLN_SEVERITY_ERROR,
     OBSOLETE "write Keyspaces and Keyspace for Tables and Table, and CompareWith for ColumnSort"},
    {"Table", CLN_SEVERITY_ERROR, OBSOLETE "write Keyspace"},
    {"ColumnSort", CLN_SEVERITY_ERROR, OBSOLETE "choose a comparator with CompareWith"},
};

/* Substrings of other names for a setting, as people guess them or as later versions of Cassandra
 * have them. They are matched against normalize_name's result, with "^" and "$" for its ends.
 * The first match wins. */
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

/* Substrings, in the same form, of names that only look like a critical setting: RowCacheTTL. */
static const char *const unrelated_parts[] = {"^version$", "^accesslog", "cache", "^hint"};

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
        MIN_WORD_LEN = 4,
    };
    gint64 length = (gint64)strlen(written), longer_by = length - (gint64)strlen(candidate.name);
    /* The distance is at least the difference in length, which is much cheaper to compute. */
    candidate.distance =
        ABS(longer_by) < best->distance ? cln_edit_distance(written, candidate.name) : G_MAXUINT;
    /* A substring counts as near, so that "Type" matches "ColumnType" and not some other short
     * name. For an ignored name only a prefix counts, or "DataDirectory" would match
     * "MetadataDirectory". */
    if (length >= MIN_WORD_LEN &&
        (candidate.row ? cln_contains_ignoring_case(candidate.name, written)
                       : !g_ascii_strncasecmp(candidate.name, written, (gsize)length)))
        candidate.distance = MIN(candidate.distance, CLN_MAX_TYPO_DISTANCE - 1);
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

/* Returns the known name with the smallest distance from @written, preferring one that belongs in
 * @parent if there is a tie. If no distance is below @limit, the match has a NULL name. */
static Match find_nearest(const char *written, const ClnXmlNode *parent, guint limit)
{
    Match best = {.distance = limit};
    for (const ClnSettingTable *const *table = cln_setting_tables; *table; table++) {
        if (cln_xml_is(parent, (*table)->element))
            consider_table(&best, written, *table);
    }
    for (const ClnSettingTable *const *table = cln_setting_tables; *table; table++)
        consider_table(&best, written, *table);
    for (gsize i = 0; i < G_N_ELEMENTS(ignored_names); i++)
        consider(&best, written, (Match){ignored_names[i]});
    return best;
}

/* Returns @name in lower case, without hyphens, underscores and dots. The caller frees it. */
static char *normalize_name(const char *name)
{
    GString *simple = g_string_new(NULL);
    for (; *name; name++) {
        if (!strchr("-_.", *name))
            g_string_append_c(simple, g_ascii_tolower(*name));
    }
    return g_string_free(simple, FALSE);
}

/* Returns the setting that @node was probably meant to be, or a match without a name. */
static Match find_intended(const ClnXmlNode *node)
{
    g_autofree char *normalized = normalize_name(node->name);
    g_autofree char *anchored = g_strconcat("^", normalized, "$", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(unrelated_parts); i++) {
        if (strstr(anchored, unrelated_parts[i]))
            return (Match){0};
    }
    Match match = find_nearest(normalized, node->parent, CLN_MAX_TYPO_DISTANCE + 1);
    /* A short name is three edits away from too many others, so a synonym takes priority over such
     * a match. It also takes priority over a setting that is not critical: "Comparator" is unlikely
     * to mean ComparatorDirectory. */
    if (match.distance < CLN_MAX_TYPO_DISTANCE && (!match.row || match.row->decides))
        return match;
    for (gsize i = 0; i < G_N_ELEMENTS(synonyms); i++) {
        if (strstr(anchored, synonyms[i].part))
            return find_nearest(synonyms[i].setting, node->parent, 1);
    }
    return match;
}

/* Returns where the setting belongs, such as "directly inside <Storage>". The caller frees it. */
static char *place_of(Match match)
{
    const ClnSetting *row = match.row;
    return g_strdup_printf(
        "%s <%s>", row->is_attribute ? "among the attributes of" : "directly inside",
        row->wrapper && match.name != row->wrapper ? row->wrapper : match.table->element);
}

static const char *kind_of(const ClnXmlNode *node)
{
    return node->is_attribute ? "attribute" : "element";
}

/* Near misses of critical settings */

static gboolean refuse_near_miss(const ClnXmlNode *node, ClnReport *report)
{
    Match match = find_intended(node);
    /* Cassandra 0.7's <Authority>AllowAllAuthority</Authority> asks for nothing. */
    if (!match.row || !match.row->decides || cln_contains_ignoring_case(node->value, "AllowAll"))
        return FALSE;
    g_autofree char *place = place_of(match);
    if (cln_xml_is(node, match.name))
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

/* Catches <CommitLogSync value="batch"/>, which is an empty element and would mean the default. */
static gboolean refuse_inside_setting(const ClnXmlNode *node, ClnReport *report)
{
    const ClnXmlNode *parent = node->parent;
    if (!parent->decides || !parent->has_value)
        return FALSE;
    cln_report_error(report, node->line,
                     "the %s %s would be ignored, and %s decides %s; write only its value, as in "
                     "<%s>VALUE</%s>",
                     kind_of(node), CLN_QUOTE_TEXT(node->name), parent->name, parent->decides,
                     parent->name, parent->name);
    return TRUE;
}

static const ClnSetting *find_critical(const char *text,
                                       gboolean (*matches)(const char *text, const char *name))
{
    for (const ClnSettingTable *const *table = cln_setting_tables; *table; table++) {
        for (const ClnSetting *row = (*table)->rows; row->name; row++) {
            if (row->decides && matches(text, row->name))
                return row;
        }
    }
    return NULL;
}

static gboolean is_one_typo_from(const char *written, const char *name)
{
    return strlen(written) + 1 >= strlen(name) && cln_edit_distance(written, name) <= 1;
}

/* Looks for critical settings inside an unknown element. Forks of Cassandra have elements of their
 * own, with arbitrary children, so only a name that is at most one edit away counts. */
static void refuse_inside_unknown(const ClnXmlNode *node, const ClnXmlNode *unknown,
                                  ClnReport *report)
{
    for (guint i = 0; i < node->children->len; i++) {
        const ClnXmlNode *child = node->children->pdata[i];
        const ClnSetting *row =
            child->reported ? NULL : find_critical(child->name, is_one_typo_from);
        if (row)
            cln_report_error(report, child->line,
                             "%s decides %s, and would be ignored with the %s around it on line "
                             "%u; correct or remove that element",
                             row->name, row->decides, CLN_QUOTE_TEXT(unknown->name), unknown->line);
        refuse_inside_unknown(child, unknown, report);
    }
}

/* A tag that was closed too early leaves its last attributes as text. */
static void report_stray_text(const ClnXmlNode *node, ClnReport *report)
{
    gboolean is_critical = node->decides || find_critical(node->value, cln_contains_ignoring_case);
    cln_report_add(report, is_critical ? CLN_SEVERITY_ERROR : CLN_SEVERITY_WARNING, node->line,
                   "the text %s in <%s> %s ignored; remove it, or put it in its element",
                   CLN_QUOTE_TEXT(node->value), node->name, is_critical ? "would be" : "is");
}

static void warn_of_unknown(const ClnXmlNode *node, ClnReport *report)
{
    /* The search is expensive, and a full report would discard its result. */
    Match match = cln_report_is_full(report, CLN_SEVERITY_WARNING)
                      ? (Match){""}
                      : find_nearest(node->name, node->parent, G_MAXUINT);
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

static gboolean report_old_name(const ClnXmlNode *node, ClnReport *report)
{
    for (gsize i = 0; i < G_N_ELEMENTS(old_names); i++) {
        if (cln_xml_is(node, old_names[i].name)) {
            cln_report_add(report, old_names[i].severity, node->line, "%s %s", old_names[i].name,
                           old_names[i].message);
            return TRUE;
        }
    }
    return FALSE;
}

/* @ignored collects the entries of ignored_names that were found, without duplicates. */
static gboolean claim_ignored(ClnXmlNode *node, GPtrArray *ignored)
{
    for (gsize i = 0; i < G_N_ELEMENTS(ignored_names); i++) {
        if (cln_xml_is(node, ignored_names[i])) {
            if (!g_ptr_array_find(ignored, ignored_names[i], NULL))
                g_ptr_array_add(ignored, (gpointer)ignored_names[i]);
            node->claimed = node->has_value = TRUE;
            return TRUE;
        }
    }
    return FALSE;
}

static void report_unclaimed(const ClnXmlNode *node, ClnReport *report)
{
    if (report_old_name(node, report) || refuse_inside_setting(node, report) ||
        refuse_near_miss(node, report))
        return;
    warn_of_unknown(node, report);
    refuse_inside_unknown(node, node, report);
}

static void walk_element(const ClnXmlNode *parent, ClnReport *report, GPtrArray *ignored)
{
    if (!parent->has_value && *parent->value && !parent->reported)
        report_stray_text(parent, report);
    for (guint i = 0; i < parent->children->len; i++) {
        ClnXmlNode *node = parent->children->pdata[i];
        if (node->claimed || claim_ignored(node, ignored))
            walk_element(node, report, ignored);
        else if (!node->reported)
            report_unclaimed(node, report);
    }
}

void cln_unclaimed_report(ClnXmlNode *storage, ClnReport *report)
{
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    walk_element(storage, report, ignored);
    if (!ignored->len)
        return;
    g_autofree char *names = g_strjoinv(", ", (char **)ignored->pdata);
    cln_report_warning(report, CLN_WHOLE_FILE, "ignored, because they mean nothing here: %s",
                       names);
}
