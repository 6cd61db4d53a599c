/* request.h: the bodies of QUERY, EXECUTE and BATCH. What is decoded borrows from the body. */
#pragma once

#include "base/arena.h"
#include "model/consistency.h"
#include "protocol/native/wire.h"

typedef struct {
    ClnBytes *values;
    ClnBytes *names; /* NULL if the values are bound by position */
    guint count;
} ClnBoundValues;

typedef struct {
    ClnConsistencyLevel level, serial_level; /* @serial_level is CLN_LEVEL_ANY if not given */
    ClnBoundValues bound;
    gboolean skips_metadata;
    gint32 page_size;      /* 0 or less turns paging off */
    ClnBytes paging_state; /* may be absent */
    gboolean has_timestamp;
    gint64 timestamp;
} ClnQueryOptions;

typedef enum {
    CLN_BATCH_LOGGED,
    CLN_BATCH_UNLOGGED,
    CLN_BATCH_COUNTER,
} ClnBatchKind;

/* A statement to execute: its @text, or else the @id of a prepared one. */
typedef struct {
    ClnBytes text, id;
    ClnBoundValues bound; /* only in a BATCH; other messages have their values in the options */
} ClnBatchMember;

typedef struct {
    ClnBatchKind kind;
    ClnBatchMember *members;
    guint count;
} ClnBatchRequest;

/* These allocate their arrays in @arena, and fail with CLN_ERROR_MALFORMED, or for lack of
 * room in the arena's reservation. */
gboolean cln_request_read_options(ClnUnpacker *in, guint version, ClnArena *arena,
                                  ClnQueryOptions *options, GError **error);
gboolean cln_request_read_batch(ClnUnpacker *in, guint version, ClnArena *arena,
                                ClnBatchRequest *batch, ClnQueryOptions *options, GError **error);

/* These write the values by position, and never their names. */
void cln_request_write_values(const ClnBoundValues *bound, ClnBuffer *out);
void cln_request_write_options(const ClnQueryOptions *options, ClnBuffer *out);
void cln_request_write_batch(const ClnBatchRequest *batch, const ClnQueryOptions *options,
                             ClnBuffer *out);
