/* text-table.h: rows of text, printed in aligned columns.
 * Threads: one at a time. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef GPtrArray ClnTextTable; /* of GStrv, one for each row */

ClnTextTable *cln_text_table_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTextTable, g_ptr_array_unref)

/* Adds a row. It copies the cells, which must be printable UTF-8, up to the first NULL. */
void cln_text_table_add(ClnTextTable *table, const char *cell, ...) G_GNUC_NULL_TERMINATED;

void cln_text_table_print(const ClnTextTable *table, FILE *out);
