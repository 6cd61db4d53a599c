/* table-metadata.h: what CQL cannot say of a family, kept as the last line of its table's comment.
 * So it is made, copied to every node and dropped with the table. README.md has the format. */
#pragma once

#include "store/cluster/layout.h"

/* Returns the comment for the table of @family, which the caller frees. */
char *cln_table_metadata_write(const ClnFamily *family);

/* The same for a change that no file has made. What the note of @layout says was declared stays,
 * since this server's file may not be the one that did so. */
char *cln_table_metadata_rewrite(const ClnLayout *layout, const ClnFamily *family);

gboolean cln_table_metadata_is_present(const ClnLayout *layout);

/* Returns the family that the note describes. Anyone who may alter the table can edit that. */
ClnFamily *cln_table_metadata_read(const ClnLayout *layout, const char *const *plugin_dirs,
                                   GError **error);

/* Returns the comment without its note, for the caller to free; or NULL where that is empty. */
char *cln_table_metadata_strip(const ClnLayout *layout);
