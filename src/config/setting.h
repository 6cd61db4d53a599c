/* setting.h: tables of the names that an element may hold, and reading them into a struct.
 * A row is all that a name needs: reading, defaults, flags, reloads, spelling hints and the test
 * of docs/configuration.md work from it. */
#pragma once

#include "config/node.h"
#include "config/report.h"

typedef struct ClnSetting ClnSetting;

/* For ClnSetting's @decides. Each ends the sentence "It decides ...". */
#define CLN_DECIDES_DURABILITY "where and how safely data is kept"
#define CLN_DECIDES_EXPIRY "when data and deletes expire"
#define CLN_DECIDES_ORDER "the order and the type of data"
#define CLN_DECIDES_ACCESS "who gets in"

/* What gives a value its meaning. */
typedef struct {
    const char *directory; /* where relative paths start */
    const char *const *plugin_dirs;
    const char *subject; /* leads each error: "" or `column family "Users": ` */
    ClnReport *report;   /* NULL for a command-line flag */
    gboolean has_cluster;
} ClnScope;

typedef struct {
    /* Stores @value in @field. The error quotes the value and gives the remedy. */
    gboolean (*parse)(const ClnSetting *setting, const char *value, const ClnScope *scope,
                      void *field, GError **error);
    /* Only for settings that are compared on a reload. */
    gboolean (*equal)(const void *a, const void *b);
} ClnKind;

typedef enum {
    CLN_REPEAT_REFUSED, /* unless the values are the same */
    CLN_REPEAT_READ,
    CLN_REPEAT_IGNORED, /* with a warning */
} ClnRepeat;

struct ClnSetting {
    const char *name;
    gboolean is_attribute;
    gboolean is_container; /* has children and no value */
    gboolean is_reloaded;  /* on SIGHUP */
    gboolean is_embedded;  /* means nothing with a cluster */
    gboolean is_secret;    /* is never quoted or published, nor is anything inside it */
    ClnRepeat repeat;
    /* What it decides, where a mistake costs data or lets someone in; otherwise NULL. A name that
     * seems to mean such a setting and would be ignored is an error. */
    const char *decides;
    const char *wrapper;  /* an element that may stand around it */
    const ClnKind *kind;  /* NULL where the table's owner reads the node itself */
    gsize offset;         /* of the field */
    const char *fallback; /* the value where there is none; NULL leaves the field alone */
    guint least, most;    /* for numbers */
    /* Optional. Says what there is to say about a valid value. */
    void (*review)(const ClnNode *node, const void *field, const ClnScope *scope);
    const char *doc;
};

typedef struct {
    const char *element;    /* which holds these names */
    const ClnSetting *rows; /* ends with a NULL name */
} ClnSettingTable;

extern const ClnKind cln_kind_text;   /* char * */
extern const ClnKind cln_kind_number; /* guint, or a gint32 where @most allows */

/* For other kinds that have such fields. */
gboolean cln_texts_equal(const void *a, const void *b);
gboolean cln_numbers_equal(const void *a, const void *b);

/* Letter case does not matter. Returns NULL where there is no such row. */
const ClnSetting *cln_settings_find(const ClnSettingTable *table, const char *name);

/* Claims the nodes in @parent that the row @name describes, and returns them in an array that the
 * caller frees. */
GPtrArray *cln_settings_claim(const ClnSettingTable *table, const char *name, ClnNode *parent);

/* Returns the first of them, or NULL. */
const ClnNode *cln_settings_first(const ClnSettingTable *table, const char *name, ClnNode *parent);

/* Fills @target from the children of @parent, in the order of the rows. An empty element stands
 * for the default, as it did in Cassandra. */
void cln_settings_read(const ClnSettingTable *table, ClnNode *parent, const ClnScope *scope,
                       void *target);

/* Appends the name of each row that a reload cannot take up and that differs between two structs
 * of @table, after a comma and @prefix. */
void cln_settings_list_changes(const ClnSettingTable *table, const void *before, const void *after,
                               gboolean has_cluster, const char *prefix, GString *names);
