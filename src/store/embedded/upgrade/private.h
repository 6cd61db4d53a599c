/* private.h: the copy that an upgrade makes, for the files of this folder. Threads: one. */
#pragma once

#include "store/embedded/embedded.h"
#include "store/embedded/format/row-header.h"
#include "store/embedded/rows/txn.h"

typedef struct {
    const ClnSchema *schema;
    ClnTxn txn; /* writes to the new database */
    guint64 next_serial;
    gboolean borrows_record; /* @txn must commit before the next record is read */

    /* Private to convert.c. */
    ClnRowHeader header;
    ClnBuffer converted;
} ClnConverter;

void cln_converter_clear(ClnConverter *converter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnConverter, cln_converter_clear)

/* convert.c: adds what becomes of the old @record to the converter's transaction. */
void cln_converter_put(ClnConverter *converter, ClnRecord record);

/* copy.c: makes the folder @to a complete and closed copy of @old, in the current format. An error
 * is CLN_ERROR_DAMAGED only if @old is. */
gboolean cln_upgrade_copy(ClnDb *old, const char *to, const ClnEmbeddedOptions *options,
                          GError **error);

/* copy.c: reads all of the folder @path, and fails unless it is such a copy. It changes no file. */
gboolean cln_upgrade_check_copy(const char *path, ClnOpenProgress progress, GError **error);
