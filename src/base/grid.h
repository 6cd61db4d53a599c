/* text-table.h: rows of text, printed in aligned columns.
 * Threads: one at a time. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct ClnGrid ClnGrid;

ClnGrid *cln_grid_new(void);
void cln_grid_free(ClnGrid *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnGrid, cln_grid_free)

/* Adds a row. It copies the cells, which must be printable UTF-8, up to the first NULL. */
void cln_grid_add(ClnGrid *table, const char *cell, ...) G_GNUC_NULL_TERMINATED;

void cln_grid_print(const ClnGrid *table, FILE *out);
