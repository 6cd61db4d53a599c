/* request.h: what QUERY, EXECUTE and BATCH carry. */
#pragma once

#include "base/arena.h"
#include "model/level.h"
#include "protocol/native/wire.h"

typedef struct {
    ClnBytes *values;
    ClnBytes *names; /* NULL where the values go by their places */
    guint count;
} ClnBoundValues;

typedef struct {
    ClnLevel level, serial_level; /* the second is CLN_LEVEL_ANY where it is left out */
    ClnBoundValues bound;
    gboolean skips_metadata;
    gint32 page_size;      /* positive where there is paging */
    ClnBytes paging_state; /* may be absent */
    gboolean has_timestamp;
    gint64 timestamp;
} ClnQueryOptions;

typedef enum {
    CLN_BATCH_LOGGED,
    CLN_BATCH_UNLOGGED,
    CLN_BATCH_COUNTER,
} ClnBatchKind;

/* What to run: the @text of a statement, or else the @id of a prepared one. */
typedef struct {
    ClnBytes text, id;
    ClnBoundValues bound; /* in a batch; the others have them among their options */
} ClnBatchMember;

typedef struct {
    ClnBatchKind kind;
    ClnBatchMember *members;
    guint count;
} ClnBatchRequest;

/* Both put their lists in @arena, and fail with CLN_ERROR_MALFORMED. */
gboolean cln_request_read_options(ClnUnpacker *in, guint version, ClnArena *arena,
                                  ClnQueryOptions *options, GError **error);
gboolean cln_request_read_batch(ClnUnpacker *in, guint version, ClnArena *arena,
                                ClnBatchRequest *batch, ClnQueryOptions *options, GError **error);

/* Each writes the values by their places. */
void cln_request_write_values(const ClnBoundValues *bound, ClnBuffer *out);
void cln_request_write_options(const ClnQueryOptions *options, ClnBuffer *out);
void cln_request_write_batch(const ClnBatchRequest *batch, const ClnQueryOptions *options,
                             ClnBuffer *out);
