/* run.h: one attempt at a statement, and its result, which is the body of a RESULT message.
 * An attempt that fails has changed nothing. One that fails with CLN_ERROR_WOULD_BLOCK is repeated
 * patiently, and one that fails with CLN_ERROR_STALE with a plan for the new schema.
 * Threads: one at a time. */
#pragma once

#include "model/write.h"
#include "query/plan/plan.h"

typedef struct {
    /* The caller sets these. */
    ClnService *service;
    const ClnLogin *login; /* and its connection */
    guint version;
    ClnWaitMode mode;
    ClnQueryOptions options;
    ClnTrackedBuffer *out;
    ClnWrite *write; /* is all zeros; where it is not afterwards, the caller has to commit it, and
                        the result is void */

    /* The caller reads these. */
    const char *new_keyspace; /* from USE */
    const char *existing[2];  /* the keyspace and the table of CLN_NATIVE_ALREADY_EXISTS */
    const ClnFamily *family;  /* the only one that was used, or NULL */

    ClnArena arena; /* for all that lasts until the attempt is over */

    /* Private. */
    gsize start, end; /* of the result, and what it may not pass */
    gsize metadata_at, count_at;
    gsize written;         /* about, by the write */
    ClnCqlList list_edits; /* that are deferred; see data/list.h */
    gboolean has_timestamp;
    gint64 timestamp;
} ClnCqlRun;

/* Each attempt is between these. The second leaves what the caller has set. */
void cln_cql_run_begin(ClnCqlRun *run);
void cln_cql_run_clear(ClnCqlRun *run);

/* The client's timestamp for the request, or else the server's. */
gint64 cln_cql_run_timestamp(ClnCqlRun *run);

gboolean cln_cql_run_check_may_block(const ClnCqlRun *run, GError **error);

/* Whether the run has the time to parse @text. */
gboolean cln_cql_run_check_text(const ClnCqlRun *run, ClnBytes text, GError **error);

/* About the most that a description of @columns takes. */
gsize cln_cql_specs_size(ClnColumnSpecs columns);

/* Rows. Beginning again forgets those written so far. */
gboolean cln_cql_begin_rows(ClnCqlRun *run, ClnColumnSpecs columns, gboolean with_specs,
                            GError **error);
gboolean cln_cql_make_room(ClnCqlRun *run, gsize size, GError **error);
void cln_cql_end_rows(ClnCqlRun *run, guint count, ClnBytes paging_state);

static inline gboolean cln_cql_write_value(ClnCqlRun *run, ClnBytes value, GError **error)
{
    ClnBuffer *out = &run->out->bytes;
    gsize size = 4 + value.len;
    if (G_UNLIKELY(out->len + size >= MIN(out->room, run->end)) &&
        !cln_cql_make_room(run, size, error))
        return FALSE;
    cln_put_be(out->data + out->len, value.data ? value.len : G_MAXUINT32, 4);
    if (value.data)
        memcpy(out->data + out->len + 4, value.data, value.len);
    out->len += size;
    return TRUE;
}

static inline gsize cln_cql_result_size(const ClnCqlRun *run)
{
    return run->out->bytes.len - run->start;
}
