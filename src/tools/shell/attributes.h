/* attributes.h: applies what follows "with" in create and update to a KsDef or a CfDef. An
 * attribute is a field of the IDL's struct, under its own name or under cassandra-cli's. Threads:
 * one. Ownership: definitions are borrowed, and changed in place. */
#pragma once

#include "client/thrift/definitions.h"
#include "tools/shell/command.h"

/* @fields is cln_ks_def_fields or cln_cf_def_fields, whichever @def is. */
gboolean cln_shell_set_attributes(json_t *def, const ClnDefField *fields,
                                  const ClnShellCommand *command, GError **error);

/* Sets a string member. @text need not be UTF-8: the server decides what it accepts. */
void cln_shell_def_set_text(json_t *def, const char *member, const char *text);

/* The rest take a CfDef. This one returns NULL for a standard family. */
const char *cln_shell_def_subcomparator(const json_t *def);

/* Returns the type of column names, which in a super family is the subcomparator. */
const ClnType *cln_shell_def_name_type(const json_t *def);

/* Appends a ColumnDef to the column_metadata of @def, and returns it, borrowed. It has no name yet,
 * and the family's default validator. */
json_t *cln_shell_def_add_column(json_t *def);
