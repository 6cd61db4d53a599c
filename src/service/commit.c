#include "service/commit.h"

#include "base/error.h"

static gboolean waits_for_disk(const ClnService *service)
{
    return service->config->commit_log_sync == CLN_COMMIT_LOG_BATCH &&
           !cln_store_driver(service->store);
}

/* A target's key has been checked only as far as a delete needs. */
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

/* On a worker */

typedef struct {
    GAsyncQueue *done;
    GError **error;
} Wait;

static void end_wait(gpointer data, const GError *error)
{
    const Wait *wait = data;
    if (error)
        g_propagate_error(wait->error, g_error_copy(error));
    g_autoptr(GAsyncQueue) done = g_async_queue_ref(wait->done);
    g_async_queue_push(done, GINT_TO_POINTER(error ? -1 : 1));
}

gboolean cln_commit_await(ClnService *service, GError **error)
{
    if (!waits_for_disk(service))
        return TRUE;
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    cln_store_sync(service->store, end_wait, &(Wait){done, error});
    return GPOINTER_TO_INT(g_async_queue_pop(done)) > 0;
}

void cln_commit_now(ClnCommit *commit)
{
    if (!check_written_keys(&commit->write, &commit->write.error))
        return;
    cln_store_write(commit->service->store, &(ClnWrite *){&commit->write}, 1, CLN_BLOCKING);
    if (!commit->write.error)
        cln_commit_await(commit->service, &commit->write.error);
}

/* On a loop */

static void commit_patiently(gpointer commit)
{
    cln_commit_now(commit);
}

static void retry(ClnCommit *commit)
{
    if (commit->errand)
        cln_async_request_offload(commit->errand, commit_patiently, commit);
    else
        cln_connection_offload(commit->connection, commit_patiently, commit);
}

static void answer(const ClnCommit *commit)
{
    if (commit->errand)
        cln_async_request_end(commit->errand);
    else
        cln_connection_resume(commit->connection);
}

static void on_done(gpointer data, const GError *error)
{
    ClnCommit *commit = data;
    commit->write.error = error ? g_error_copy(error) : NULL;
    answer(commit);
}

static void commit_round(gpointer *items, guint count)
{
    ClnService *service = ((ClnCommit *)items[0])->service;
    g_autofree ClnWrite **writes = g_new(ClnWrite *, count);
    for (guint i = 0; i < count; i++)
        writes[i] = &((ClnCommit *)items[i])->write;
    cln_store_write(service->store, writes, count, CLN_NONBLOCKING);

    for (guint i = 0; i < count; i++) {
        ClnCommit *commit = items[i];
        if (cln_error_is(commit->write.error, CLN_ERROR_WOULD_BLOCK)) {
            g_clear_error(&commit->write.error);
            retry(commit);
        } else if (!commit->write.error && waits_for_disk(service)) {
            cln_store_sync(service->store, on_done, commit);
        } else {
            answer(commit);
        }
    }
}

void cln_commit_submit(ClnCommit *commit)
{
    /* The answer cannot come before the session has suspended, so a worker gives the refusal. */
    if (!check_written_keys(&commit->write, NULL))
        retry(commit);
    else if (cln_store_driver(commit->service->store))
        cln_store_send(commit->service->store, &commit->write, on_done, commit);
    else
        cln_connection_join_group(commit->connection, commit_round, commit);
}
