#include "net/connection-private.h"

void cln_async_request_begin(ClnAsyncRequest *errand)
{
    errand->connection->errands++;
}

void cln_async_request_end(ClnAsyncRequest *errand)
{
    cln_loop_end_errand(errand->connection->loop, errand);
}

/* However many end in a round, their connection is served once. */
void cln_async_request_finish(ClnAsyncRequest *errand)
{
    ClnConnection *connection = errand->connection;
    connection->errands--;
    errand->done(errand);
    if (connection->is_away)
        return;
    connection->is_away = TRUE;
    cln_loop_schedule(connection->loop, connection);
}

typedef struct {
    uv_work_t request;
    ClnAsyncRequest *errand;
    void (*work)(gpointer data);
    gpointer data;
} Job;

static void do_job(uv_work_t *request)
{
    const Job *job = (Job *)request;
    job->work(job->data);
}

static void on_job_done(uv_work_t *request, int status G_GNUC_UNUSED)
{
    g_autofree Job *job = (Job *)request;
    cln_async_request_finish(job->errand);
}

void cln_async_request_offload(ClnAsyncRequest *errand, void (*work)(gpointer data), gpointer data)
{
    Job *job = g_new(Job, 1);
    *job = (Job){.errand = errand, .work = work, .data = data};
    uv_queue_work(errand->connection->tcp.loop, &job->request, do_job, on_job_done);
}
