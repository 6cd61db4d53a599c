/* layout.h: the columns of a CQL table, and how they map to a column family. See tables.md.
 * Threads: any. Ownership: a layout borrows its strings, from a schema snapshot or a family. */
#pragma once

#include "model/family.h"

/* The columns that Colonnade adds to (key, column1[, column2], value): the guard for
 * compare-and-set, and the columns for original names. */
#define CLN_GUARD_COLUMN "cas_guard"
extern const char *const cln_name_columns[2];

typedef struct {
    const char *name;
    const ClnType *type; /* never a reversed one */
    gboolean is_descending;
    /* For a comparator that Cassandra lacks, the clustering column holds each name's sort key. The
     * original name is then in the matching one of cln_name_columns. */
    gboolean holds_sort_keys;
} ClnLayoutColumn;

typedef struct {
    const char *keyspace, *name;
    const char *unsupported; /* why it cannot be a family, or NULL; if set, ignore the columns */
    ClnLayoutColumn key, names[2], value;
    guint depth;          /* how many of @names it has: 1, or 2 for a super family */
    gboolean has_columns; /* in system_schema.columns */
    gboolean has_guard;
    const char *index; /* the name of the index on @value, or NULL */
    const char *comment;
    gint32 gc_grace, default_ttl;
} ClnLayout;

/* Returns the layout of the table that would be created for @family. */
ClnLayout cln_layout_for(const ClnFamily *family);

/* Infers a family from the column types alone. Returns NULL if the table holds sort keys. */
ClnFamily *cln_layout_family(const ClnLayout *layout);

/* Fails if the table cannot hold the data of @family, or would order it differently. */
gboolean cln_layout_check(const ClnLayout *layout, const ClnFamily *family, GError **error);

/* Parses a type from system_schema.columns. Returns NULL for one that a family cannot use. */
const ClnType *cln_layout_read_type(const char *text);

/* Appends the CQL text @pattern, with quoted identifiers in place of these: $K the keyspace, $t the
 * table, $i its index, $k its key column, $v its value column, $s its first clustering column, and
 * $n its clustering column at @level. */
void cln_layout_append(GString *out, const ClnLayout *layout, guint level, const char *pattern);

/* Appends the columns, the primary key and the clustering order, as in CREATE TABLE. */
void cln_layout_append_definition(GString *out, const ClnLayout *layout);
