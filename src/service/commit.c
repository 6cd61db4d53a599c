#include "service/commit.h"

#include "base/error.h"

/* A delete may name a key that is invalid for the family's key type, so cln_check_target allows
 * one. A put or an increment may not. A CQL table's keys were checked already. */
static gboolean check_written_keys(const ClnWrite *write, GError **error)
{
    const ClnTarget *checked = NULL;
    for (guint i = 0; i < write->mutations->len; i++) {
        const ClnMutation *mutation = &g_array_index(write->mutations, ClnMutation, i);
        const ClnTarget *target = &mutation->target;
        const ClnFamily *family = target->parent.family;
        if (mutation->kind == CLN_DELETE || cln_family_is_table(family) ||
            (checked && checked->parent.family == family &&
             cln_bytes_equal(checked->key, target->key)))
            continue;
        if (!cln_check_written_key(family, target->key, error))
            return FALSE;
        checked = target;
    }
    return TRUE;
}

/* On a worker thread */

void cln_commit_blocking(ClnCommit *commit)
{
    ClnWrite *write = &commit->write;
    if (check_written_keys(write, &write->error))
        cln_store_write_and_wait(commit->service->store, &write, 1, CLN_BLOCKING);
}

/* On an event loop */

static void commit_on_worker(gpointer commit)
{
    cln_commit_blocking(commit);
}

static void offload(ClnCommit *commit)
{
    commit->used_worker = TRUE;
    if (commit->n_on_workers)
        ++*commit->n_on_workers;
    if (commit->async)
        cln_async_request_offload(commit->async, commit_on_worker, commit);
    else
        cln_connection_offload(commit->connection, commit_on_worker, commit);
}

static void on_done(ClnWrite *write, gpointer unused G_GNUC_UNUSED)
{
    ClnCommit *commit = G_STRUCT_MEMBER_P(write, -G_STRUCT_OFFSET(ClnCommit, write));
    if (cln_error_is(write->error, CLN_ERROR_WOULD_BLOCK) &&
        !cln_reservation_is_short(write->memory, write->error)) {
        g_clear_error(&write->error);
        offload(commit);
    } else if (commit->async) {
        cln_async_request_end(commit->async);
    } else {
        cln_connection_resume(commit->connection);
    }
}

static void commit_group(gpointer *commits, guint count)
{
    ClnStore *store = ((ClnCommit *)commits[0])->service->store;
    g_autofree ClnWrite **writes = g_new(ClnWrite *, count);
    for (guint i = 0; i < count; i++)
        writes[i] = &((ClnCommit *)commits[i])->write;
    cln_store_write(store, writes, count, CLN_NONBLOCKING, on_done, NULL);
}

void cln_commit_submit(ClnCommit *commit)
{
    /* An invalid key is reported by a worker, which repeats the check, because the write must not
     * complete before the session has suspended. */
    if (check_written_keys(&commit->write, NULL))
        cln_connection_join_group(commit->connection, commit_group, commit);
    else
        offload(commit);
}
