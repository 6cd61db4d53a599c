/* batch.h: a column, and a batch of columns from one family, in the order of their source. The
 * batch is the unit of work of all four commands.
 * Ownership: a batch owns its columns' bytes, and borrows its family. A ClnMoveColumn by itself
 * borrows its bytes. Threads: a batch is used by one thread at a time. */
#pragma once

#include "tools/migrate/core/schema.h"

/* What is known of the time at which a column expires. Only CLN_EXPIRY_NEVER is 0. */
typedef enum {
    CLN_EXPIRY_NEVER,
    CLN_EXPIRY_EXACT,       /* it is known to the second */
    CLN_EXPIRY_UPPER_BOUND, /* its age is not known, so its whole TTL counts from now */
} ClnMoveExpiry;

typedef struct {
    ClnBytes key;
    ClnBytes super; /* absent in a standard family */
    ClnBytes name;
    ClnBytes value; /* for a counter, 8 big-endian bytes */
    gint64 timestamp;
    gint64 expires_at; /* in seconds since 1970, by this machine's clock; 0 if it never expires */
    ClnMoveExpiry expiry;
    gint32 ttl; /* as the server reported it */
    gboolean is_left_out;
} ClnMoveColumn;

/* A position in a family: a row, and a column or a super column in it. */
typedef struct {
    ClnBytes key, entry;
} ClnMovePosition;

typedef struct {
    const ClnMoveFamily *family;
    GArray *columns; /* of ClnMoveColumn */
    gsize size;      /* the approximate size of a call that writes the columns */
    double fraction; /* of the source read when the batch was cut; negative if unknown */

    /* The results of the work on the batch. */
    GPtrArray *problems; /* messages about columns that were left out or that differ */
    guint refusals, expired;
    char *text; /* for export: the lines to write */
    gboolean is_done;
    GError *error;

    ClnArena arena;
} ClnMoveBatch;

ClnMoveBatch *cln_move_batch_new(const ClnMoveFamily *family);
void cln_move_batch_free(ClnMoveBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnMoveBatch, cln_move_batch_free)

static inline ClnMoveColumn *cln_move_batch_at(const ClnMoveBatch *batch, guint index)
{
    return &g_array_index(batch->columns, ClnMoveColumn, index);
}

static inline gsize cln_move_column_size(const ClnMoveColumn *column)
{
    const gsize framing = 40;
    return column->key.len + column->super.len + column->name.len + column->value.len + framing;
}

/* Whether both columns are in the same row and, in a super family, in the same super column. */
static inline gboolean cln_move_column_same_parent(const ClnMoveColumn *a, const ClnMoveColumn *b)
{
    return cln_bytes_equal(a->key, b->key) && cln_bytes_equal(a->super, b->super);
}

/* Returns the name of the top-level entry of its row that holds @column: its super column if it has
 * one, and otherwise the column itself. */
static inline ClnBytes cln_move_column_entry(const ClnMoveColumn *column)
{
    return column->super.data ? column->super : column->name;
}

/* Copies @column and its bytes. */
void cln_move_batch_add(ClnMoveBatch *batch, const ClnMoveColumn *column);

/* Returns the path of @column for a message, such as Library.Users["ann"]["born"]. Absent parts are
 * omitted. The caller frees the result. */
char *cln_move_column_describe(const ClnMoveFamily *family, const ClnMoveColumn *column);

/* Returns what distinguishes two writes of a column: its timestamp, or the value of a counter. */
static inline gint64 cln_move_column_version(const ClnMoveFamily *family,
                                             const ClnMoveColumn *column)
{
    return family->is_counter ? cln_value_i64(column->value.data) : column->timestamp;
}

/* Returns a new object that says where @column is. Its members are "keyspace", "family", "key" and,
 * in a super family, "super". */
json_t *cln_move_column_parent_to_json(const ClnMoveFamily *family, const ClnMoveColumn *column);

/* Sets the key and the super column of *@out from such an object. They are valid while both
 * @object and @arena are. */
gboolean cln_move_column_parent_from_json(const ClnMoveFamily *family, const json_t *object,
                                          ClnArena *arena, ClnMoveColumn *out, GError **error);

/* Records a problem with @column, and marks the column as left out. */
void cln_move_batch_report(ClnMoveBatch *batch, ClnMoveColumn *column, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Records that a server refused @column because of @cause. Returns FALSE once the batch has too
 * many refusals to go on, since it takes several calls to isolate each one. */
gboolean cln_move_batch_refuse(ClnMoveBatch *batch, ClnMoveColumn *column, const GError *cause);

static inline gint64 cln_now_in_seconds(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

/* Compares two versions of one column. Returns NULL if they agree, and otherwise a description of
 * the difference, which the caller frees. */
char *cln_move_column_compare(const ClnMoveFamily *family, const ClnMoveColumn *source,
                              const ClnMoveColumn *target);

/* Whether @column may have expired by @now, which would explain why the other server lacks it. */
gboolean cln_move_column_may_have_expired(const ClnMoveColumn *column, gint64 now);
