/* setting.h: table-driven settings. A table lists the children and attributes that one XML element
 * may have, and maps each to a field of a struct. Parsing, defaults, flags, freeing, reloads, typo
 * hints and the test of docs/configuration.md all work from the rows.
 * Threads: tables are constant, and a tree is read by one thread. */
#pragma once

#include "config/xml.h"

typedef struct ClnSetting ClnSetting;

/* Values for ClnSetting's @decides. Each completes the sentence "It decides ..." in errors. */
#define CLN_DECIDES_DURABILITY "where and how safely data is kept"
#define CLN_DECIDES_EXPIRY "when data and deletes expire"
#define CLN_DECIDES_ORDER "the order and the type of data"
#define CLN_DECIDES_ACCESS "who gets in"

/* What a parser needs besides the value itself. */
typedef struct {
    const char *directory; /* relative paths are resolved against this */
    const char *const *plugin_dirs;
    const char *subject; /* the prefix of each error: "", or `column family "Users": ` */
    ClnReport *report;   /* NULL for a command-line flag */
    gboolean has_cluster;
} ClnParseContext;

/* Reports an error that starts with the subject of @context. @format is a string literal. */
#define cln_setting_error(context, line, format, ...)                                              \
    cln_report_error((context)->report, (line), "%s" format, (context)->subject, ##__VA_ARGS__)

/* The text of one setting, and the field that it is to be parsed into. */
typedef struct {
    const ClnSetting *setting;
    const char *text;
    const ClnParseContext *context;
    void *field;
    const ClnXmlNode *node; /* where to report a warning; NULL for a default or a flag */
} ClnSettingValue;

/* The C type of a field, which cln_settings_clear and cln_settings_list_changes need to know. The
 * schema's tables use neither, so their fields may have any type. */
typedef enum {
    CLN_FIELD_INT,    /* an int, a guint, a gboolean or an enum */
    CLN_FIELD_STRING, /* a char * that the struct owns */
    CLN_FIELD_STRV,   /* a GStrv that the struct owns */
} ClnFieldType;

/* What happens if the file has a setting more than once. */
typedef enum {
    CLN_REPEAT_REFUSED, /* an error, unless the values are the same */
    CLN_REPEAT_READ,    /* every occurrence is read */
    CLN_REPEAT_IGNORED, /* the first counts, and the others get a warning */
} ClnRepeat;

struct ClnSetting {
    const char *name;
    gboolean is_attribute;
    gboolean is_container;     /* has children and no value */
    gboolean is_reloadable;    /* a reload applies it; otherwise it needs a restart */
    gboolean is_embedded_only; /* has no effect if there is a cluster */
    gboolean is_secret;        /* is never shown in errors or to clients, nor are its children */
    ClnRepeat repeat;
    /* Set this to a CLN_DECIDES_ value if a mistake in the setting could lose data or let someone
     * in. A misspelt or misplaced use of it is then an error, and not only a warning. */
    const char *decides;
    const char *wrapper; /* an optional element around it, as <Keyspaces> is for <Keyspace> */
    /* Parses the text into the field. An error should quote it, and say what to write instead.
     * NULL if the table's owner reads the nodes itself. */
    gboolean (*parse)(const ClnSettingValue *value, GError **error);
    ClnFieldType field_type;
    gsize offset;              /* of the field in the struct */
    const char *default_value; /* as text; NULL leaves the field unchanged */
    guint min, max;            /* for numbers */
    const char *doc;           /* its description in docs/configuration.md */
};

#define CLN_FIELD_TYPE(field)                                                                      \
    _Generic((field), char * : CLN_FIELD_STRING, GStrv : CLN_FIELD_STRV, default : CLN_FIELD_INT)

/* The members of a row that say that @parser reads the setting into @member of @Struct. */
#define CLN_FIELD(parser, Struct, member)                                                          \
    .parse = (parser), .offset = offsetof(Struct, member),                                         \
    .field_type = CLN_FIELD_TYPE(((Struct *)NULL)->member)

typedef struct {
    const char *element;    /* the element that these settings are in */
    const ClnSetting *rows; /* ends with a NULL name */
} ClnSettingTable;

/* Returns the row for @name, ignoring case, or NULL. */
const ClnSetting *cln_settings_find(const ClnSettingTable *table, const char *name);

/* Finds the children of @parent that match the row @name, and marks them as claimed. Returns them
 * in an array that the caller frees. */
GPtrArray *cln_settings_claim(const ClnSettingTable *table, const char *name, ClnXmlNode *parent);

/* Like cln_settings_claim, but returns only the first node, or NULL. */
const ClnXmlNode *cln_settings_first(const ClnSettingTable *table, const char *name,
                                     ClnXmlNode *parent);

/* Like cln_settings_first, but skips empty elements, which ask for the default. */
const ClnXmlNode *cln_settings_stated(const ClnSettingTable *table, const char *name,
                                      ClnXmlNode *parent);

/* Fills the struct @target from the children of @parent, in the order of the rows. An empty element
 * means the default, as it did in Cassandra. */
void cln_settings_read(const ClnSettingTable *table, ClnXmlNode *parent,
                       const ClnParseContext *context, void *target);

/* Frees the strings and lists that @table describes in @target. */
void cln_settings_clear(const ClnSettingTable *table, void *target);

/* Compares two structs that @table describes. For each setting that differs and needs a restart, it
 * appends @prefix and the name to the comma-separated list @names. */
void cln_settings_list_changes(const ClnSettingTable *table, const void *before, const void *after,
                               gboolean has_cluster, const char *prefix, GString *names);

/* The parsers that more than one table uses, and helpers for those that a table defines itself. */

gboolean cln_parse_text(const ClnSettingValue *value, GError **error); /* char * */
gboolean cln_parse_path(const ClnSettingValue *value, GError **error); /* char *, made absolute */
gboolean cln_parse_boolean(const ClnSettingValue *value, GError **error); /* gboolean */
/* The field is a guint, or a gint32 if the row's @max fits in one. */
gboolean cln_parse_number(const ClnSettingValue *value, GError **error);

/* Whether @text looks like a host name or is an IP address. Resolves nothing. */
gboolean cln_is_host(const char *text);

/* Fails unless @text is an address that clients can be told to connect to: a numeric IP address
 * other than the wildcard. */
gboolean cln_check_advertisable(const char *text, GError **error);
