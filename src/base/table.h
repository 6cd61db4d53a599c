/* table.h: rows of text, printed in aligned columns. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct ClnTable ClnTable;

ClnTable *cln_table_new(void);
void cln_table_free(ClnTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTable, cln_table_free)

/* Copies the cells, which are printable UTF-8, up to the first NULL. */
void cln_table_add(ClnTable *table, const char *cell, ...) G_GNUC_NULL_TERMINATED;

void cln_table_print(const ClnTable *table, FILE *out);
