/* definitions.h: converts the 19.x API's KsDef and CfDef to and from JSON objects, whose members
 * have the field names of the IDL. The tools hold a schema in that form, whichever API it came
 * from.
 *
 * Ownership: a returned json_t is a new reference. Threads: any. */
#pragma once

#include "base/json.h"
#include "protocol/thrift/api.h"

typedef struct ClnDefField ClnDefField;
struct ClnDefField {
    guint16 id; /* 0 for a member that holds what only CQL can express, and is never sent */
    ClnWireType type;
    const char *name;
    const ClnDefField *items; /* the fields of a list's structs; any other list holds strings */
    gboolean is_required;
    gboolean is_binary; /* encoded in JSON as base/json.h encodes bytes */
    gboolean is_local;  /* specific to one server, so migration leaves it out */
};

/* Each ends with a field that has no name. */
extern const ClnDefField cln_ks_def_fields[], cln_cf_def_fields[], cln_column_def_fields[];

typedef enum {
    CLN_DEF_ALL,      /* every field, for a definition that goes back to the same server */
    CLN_DEF_PORTABLE, /* as if the local fields did not exist */
} ClnDefScope;

/* Returns NULL if there is no field called @name. */
const ClnDefField *cln_def_find_field(const ClnDefField *fields, const char *name);

/* Decodes the struct at *@value, and moves *@value past it. Fields of the wrong type are left out,
 * and so even a required member may be missing. */
json_t *cln_def_read(ClnValue *value, const ClnDefField *fields, ClnDefScope scope);

/* Decodes a list of such structs into an array. */
json_t *cln_def_read_list(ClnValue value, const ClnDefField *fields, ClnDefScope scope,
                          GError **error);

/* Appends @def as a struct. Fails if a member is unknown, has the wrong type, or is required and
 * missing. */
gboolean cln_def_write(json_t *object, const ClnDefField *fields, ClnDefScope scope, ClnBuffer *out,
                       GError **error);

/* Turns the result of the classic describe_keyspace for @name into a KsDef. That API tells only
 * each family's name, type and comparators. */
json_t *cln_def_read_classic(ClnValue result, const char *name, GError **error);

/* Adds the names in the result of @api's describe_keyspaces to @names, which then owns them. */
gboolean cln_def_read_keyspace_names(const ClnThriftApi *api, ClnValue result, GPtrArray *names,
                                     GError **error);

/* Returns the type that @member of @def names, without Cassandra's Java package. The default is
 * BytesType. The caller frees the result. */
char *cln_def_type(const json_t *def, const char *member);

gboolean cln_def_is_super(const json_t *cf_def);

/* Sets the strategy of @keyspace_def to SimpleStrategy, with that replication factor. Cassandra 0.7
 * looks for it in a field, and later releases in an option, so this sets both. */
void cln_def_set_replication_factor(json_t *keyspace_def, guint factor);
