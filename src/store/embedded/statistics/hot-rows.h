/* hot-rows.h: finds the rows that are read and written most, from a random sample of the accesses.
 * The sample has a few hundred accesses a second at most, and on a quiet server all of them.
 * Threads: any. */
#pragma once

#include "store/admin.h"

typedef struct ClnHotRows ClnHotRows;

ClnHotRows *cln_hot_rows_new(void);
void cln_hot_rows_free(ClnHotRows *rows);

void cln_hot_rows_count(ClnHotRows *rows, const ClnFamily *family, ClnBytes key, gboolean is_write);

/* Appends to @out, as cln_store_list_rows does. */
void cln_hot_rows_list(ClnHotRows *rows, const ClnSchema *schema, GArray *out);
