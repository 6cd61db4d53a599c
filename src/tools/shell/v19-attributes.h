/* v19-attributes.h: what follows "with" in create and update, as the fields of a definition.
 * An attribute is a field of the IDL's struct, by its own name or by cassandra-cli's. */
#pragma once

#include <v19_cassandra.h>

#include "tools/shell/command.h"

/* @def is a V19KsDef or a V19CfDef. */
gboolean cln_v19_set_attributes(GObject *def, const ClnShellCommand *command, GError **error);

/* Returns NULL for a standard family. */
const char *cln_v19_subcomparator(const V19CfDef *def);

/* The type of the names of the columns that hold values. */
const ClnType *cln_v19_column_names(const V19CfDef *def);

/* Returns a column that has the default validator of @def. */
V19ColumnDef *cln_v19_column_new(const V19CfDef *def, ClnBytes name);
