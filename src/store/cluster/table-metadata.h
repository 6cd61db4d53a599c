/* table-metadata.h: the parts of a family's definition that its CQL table cannot express, such as a
 * plug-in comparator. They are stored as JSON on the last line of the table's comment, so the
 * cluster creates, replicates and drops them with the table. tables.md has the format.
 * Threads: any. Ownership: the caller frees each result. */
#pragma once

#include "store/cluster/layout.h"

/* Returns the comment for the table of @family: the family's own comment, then the metadata. */
char *cln_table_metadata_write(const ClnFamily *family);

/* The same for a change that a client has made. It keeps the declared definition that the table
 * has now, because that may come from another server's storage-conf.xml. */
char *cln_table_metadata_rewrite(const ClnLayout *layout, const ClnFamily *family);

gboolean cln_table_metadata_is_present(const ClnLayout *layout);

/* Returns the family that the table's metadata describes, which must be present. It is validated,
 * because anyone who may alter the table can edit it. */
ClnFamily *cln_table_metadata_read(const ClnLayout *layout, const char *const *plugin_dirs,
                                   GError **error);

/* Returns the table's comment without the metadata, or NULL if nothing else is there. */
char *cln_table_metadata_strip(const ClnLayout *layout);
