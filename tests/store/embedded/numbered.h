/* numbered.h: a family whose rows and columns are numbers, for tests that need no model.
 * Every function fails the test on an error. */
#pragma once

#include "fixture.h"
#include "result.h"

#define NUMBERED "Data"

/* The columns from @first up to @end, in each of the rows from @first_row up to @end_row. */
typedef struct {
    guint first_row, end_row;
    guint first, end;
} Block;

enum {
    ALL_COLUMNS = G_MAXUINT,
};

/* Opens a store with the least memory. The family declares its column 0, so that can be indexed. */
void numbered_open(Fixture *fixture, gint32 grace);

/* A write that is being built. It starts as {fixture}. */
typedef struct {
    const Fixture *fixture;
    ClnWrite write;
    GStringChunk *arena;
} Batch;

/* The values do not compress. */
void batch_put(Batch *batch, Block block, gsize value_size, gint64 timestamp, gint32 ttl);
/* Deletes one range in each row. A @first of 0 and an @end of ALL_COLUMNS leave that side open. */
void batch_delete(Batch *batch, Block block, gint64 timestamp);
/* Commits the batch, and leaves it empty. */
void batch_commit(Batch *batch);

/* Each is a batch of its own. */
void put_block(const Fixture *fixture, Block block, gsize value_size, gint64 timestamp, gint32 ttl);
void delete_block(const Fixture *fixture, Block block, gint64 timestamp);

/* Returns the number of the first live column of @row, or of the last; or -1. */
gint64 first_column(const Fixture *fixture, guint row, gboolean reversed);

/* How many entries of @kind a scan of everything finds. */
guint count_all(const Fixture *fixture, EntryKind kind);

/* What this process has passed to write(2) so far, and has got from read(2). */
gint64 bytes_written(void);
gint64 bytes_read(void);
