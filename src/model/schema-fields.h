/* schema-fields.h: the fields of a column definition, a family and a keyspace, as tables.
 *
 * Code that copies, frees, compares, merges or serializes one of these structs loops over its
 * table. README.md has the steps for a new attribute of a family. The tables leave out the names
 * that identify a struct, and the structs that are nested in it.
 *
 * Threads: the tables are constant. In each function, @owner, @to, @from, @a and @b point to the
 * kind of struct that the field belongs to. */
#pragma once

#include "model/type.h"

typedef enum {
    CLN_SCHEMA_INT = 1, /* gint32 */
    CLN_SCHEMA_UINT,    /* guint32 */
    CLN_SCHEMA_BOOLEAN, /* gboolean */
    /* The rest are pointers, which are NULL where the field is not set. */
    CLN_SCHEMA_TEXT, /* char *, in UTF-8, as is the text in a list or a map */
    CLN_SCHEMA_TYPE, /* const ClnType * */
    CLN_SCHEMA_BLOB, /* GBytes * */
    CLN_SCHEMA_LIST, /* GStrv */
    CLN_SCHEMA_MAP,  /* GTree *, as in base/properties.h; copies share it, so it is immutable */
} ClnSchemaFieldKind;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the tables read best in this order */
typedef struct {
    const char *name; /* in the embedded store's catalog, which holds every field */
    ClnSchemaFieldKind kind;
    gsize offset;

    /* Its name in each other format, or NULL where that format leaves it out. These formats have
     * no lists or maps. */
    const char *metadata_name; /* in a cluster table's metadata */
    const char *thrift_name;   /* in Thrift's ColumnDef, CfDef or KsDef */
    const char *check_name;    /* in the output of `colonnade check --json` */

    gboolean is_hidden;       /* CQL does not show it, so cln_schema_fields_equal ignores it */
    gboolean is_overridable;  /* a client's value overrides storage-conf.xml's; see declare.h */
    gboolean is_table_option; /* a cluster stores it as an option of the family's CQL table */
} ClnSchemaField;

/* Each table ends with a row that has no name. */
extern const ClnSchemaField cln_column_fields[];   /* of ClnColumnDef */
extern const ClnSchemaField cln_family_fields[];   /* of ClnFamily */
extern const ClnSchemaField cln_keyspace_fields[]; /* of ClnKeyspace */

/* The member of @owner that @field describes, as an lvalue of the C type @type. */
#define CLN_SCHEMA_VALUE(type, owner, field) G_STRUCT_MEMBER(type, owner, (field)->offset)

static inline gboolean cln_schema_field_is_pointer(const ClnSchemaField *field)
{
    return field->kind >= CLN_SCHEMA_TEXT;
}

/* Frees the value in @to, and replaces it with a copy of the one in @from. */
void cln_schema_field_copy(const ClnSchemaField *field, gpointer to, gconstpointer from);
gboolean cln_schema_field_equal(const ClnSchemaField *field, gconstpointer a, gconstpointer b);

/* These apply to a whole table. Only cln_schema_fields_equal skips the hidden fields. */
void cln_schema_fields_copy(const ClnSchemaField *fields, gpointer to, gconstpointer from);
gboolean cln_schema_fields_equal(const ClnSchemaField *fields, gconstpointer a, gconstpointer b);
gboolean cln_schema_fields_identical(const ClnSchemaField *fields, gconstpointer a,
                                     gconstpointer b);
void cln_schema_fields_free(const ClnSchemaField *fields, gpointer owner);

/* The text form of a field that is not a list or a map: a number in decimal, a type as its class
 * name, and a blob in base64. The caller frees the result, which is NULL for a field that is not
 * set. Parsing fails only for a type that cln_type_find refuses. */
char *cln_schema_field_format(const ClnSchemaField *field, gconstpointer owner);
gboolean cln_schema_field_parse(const ClnSchemaField *field, gpointer owner, const char *text,
                                const char *const *plugin_dirs, GError **error);
