/* data.h: families, rows and columns as the shell sees them, whichever API the server speaks.
 * Threads: one. Ownership: the types here borrow their bytes. */
#pragma once

#include "client/thrift/definitions.h"
#include "client/thrift/request.h"
#include "tools/shell/literal.h"

/* One entry of a family's column_metadata. */
typedef struct {
    ClnBytes name;
    const char *validator; /* a class name */
    const char *index;     /* the index's name, or NULL if there is none */
    const ClnType *values;
} ClnShellColumnDef;

/* A column family's definition. Class names lack Cassandra's Java package. */
typedef struct {
    const char *keyspace, *name;
    const char *comparator, *subcomparator; /* the second is NULL in a standard family */
    const char *key_validator, *validator;  /* NULL over the classic API, which hides them */
    const ClnType *keys, *names, *subnames, *values;
    ClnShellColumnDef *columns;
    guint n_columns;
    gint32 default_ttl;
    gboolean is_counter;
} ClnShellFamily;

/* Builds a family in @arena from the CfDef @def, which must have a name. */
ClnShellFamily *cln_shell_family_new(const char *keyspace, const json_t *def,
                                     const ClnThriftApi *api, ClnArena *arena);

/* The first returns the type of column names, which in a super family is the subcomparator. The
 * second returns the type of the values of the column @name. */
const ClnType *cln_shell_family_name_type(const ClnShellFamily *family);
const ClnType *cln_shell_family_value_type(const ClnShellFamily *family, ClnBytes name);

/* A row, or one super column of it: Thrift's ColumnParent together with a key. */
typedef struct {
    const ClnShellFamily *family;
    ClnBytes key;
    ClnBytes super_column; /* may be absent */
} ClnShellParent;

gboolean cln_shell_parent_holds_super_columns(const ClnShellParent *parent);

/* The type of the names directly inside @parent. */
const ClnType *cln_shell_parent_name_type(const ClnShellParent *parent);

/* Prints a path as it would be typed, such as Users[7][born]. @name may be absent. */
void cln_shell_parent_print(FILE *out, const ClnShellParent *parent, ClnBytes name);

/* A column; or, if it has children, a super column or a row. The name of a row is its key. */
typedef struct {
    ClnBytes name, value;
    gint64 timestamp; /* a counter has none, and its value is a long */
    GArray *children; /* of ClnShellItem; NULL for a column */
    gint32 ttl;       /* in seconds, as it was written; 0 for none */
} ClnShellItem;

/* Returns an empty array of ClnShellItem. It owns their children, but none of their bytes. */
GArray *cln_shell_items_new(void);
