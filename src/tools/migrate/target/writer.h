/* writer.h: writes batches to the target server.
 *
 * Writing a batch is idempotent, so it can be repeated after any failure. A column keeps its
 * timestamp. A counter is read first, and only the difference is added.
 * Ownership: a writer borrows its fields. Threads: any, concurrently, each with its own batch. */
#pragma once

#include "tools/migrate/files/counter-file.h"
#include "tools/migrate/remote/connection.h"

typedef struct {
    ClnRemote *target;
    ClnCounterFile *counter_file; /* NULL for import, which keeps no such file */
    gboolean overwrites_counters;
} ClnMoveWriter;

/* Writes @batch to the counterpart of its family, and reads it back. A column that the target
 * cannot take, or does not show afterwards, is a problem in @batch. */
gboolean cln_move_write(const ClnMoveWriter *writer, ClnMoveBatch *batch, GError **error);
