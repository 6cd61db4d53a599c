#include "client/cql/backoff.h"
#include "client/cql/control.h"
#include "client/cql/link.h"

static ClnLink *find_link(const ClnPool *pool, const char *session)
{
    if (!session)
        return pool->plain;
    return pool->by_session ? g_hash_table_lookup(pool->by_session, session) : NULL;
}

gboolean cln_pool_is_usable(const ClnWorker *worker, ClnPeer *peer, const char *session)
{
    const ClnPool *pool = cln_pool_of(worker, peer);
    if (peer->state != CLN_PEER_UP)
        return FALSE;
    if (uv_now(&worker->uv) >= pool->retry_at)
        return TRUE;
    const ClnLink *link = find_link(pool, session);
    return link && link->state == CLN_LINK_READY;
}

ClnLink *cln_pool_link(ClnWorker *worker, ClnPeer *peer, const char *session)
{
    ClnPool *pool = cln_pool_of(worker, peer);
    ClnLink *link = find_link(pool, session);
    if (link)
        return link;
    link = cln_link_new(worker, peer, session);
    if (session && !pool->by_session)
        pool->by_session = g_hash_table_new(g_str_hash, g_str_equal);
    if (session)
        g_hash_table_insert(pool->by_session, link->session, link);
    else
        pool->plain = link;
    return link;
}

void cln_pool_forget(const ClnLink *link)
{
    ClnPool *pool = cln_pool_of(link->worker, link->peer);
    if (pool->plain == link)
        pool->plain = NULL;
    else if (find_link(pool, link->session) == link)
        g_hash_table_remove(pool->by_session, link->session);
}

/* Up and down */

static void report(const ClnLink *link, ClnPeerState state, const char *reason)
{
    const ClnWorker *worker = link->worker;
    if (worker->number == CLN_FIRST_WORKER && cln_pool_of(worker, link->peer)->plain == link &&
        cln_peer_set_state(link->peer, state, reason) && link->peer->is_member)
        cln_control_tell(worker->driver->control, CLN_NEWS_STATE);
}

void cln_pool_succeed(const ClnLink *link)
{
    ClnPool *pool = cln_pool_of(link->worker, link->peer);
    pool->failures = 0;
    pool->retry_at = 0;
    report(link, CLN_PEER_UP, NULL);
}

void cln_pool_back_off(const ClnLink *link, const char *reason)
{
    ClnPool *pool = cln_pool_of(link->worker, link->peer);
    pool->retry_at = uv_now(&link->worker->uv) + cln_backoff_ms(++pool->failures);
    report(link, CLN_PEER_DOWN, reason);
}

void cln_pools_connect(ClnWorker *worker)
{
    if (worker->number != CLN_FIRST_WORKER || !worker->ring)
        return;
    for (guint i = 0; i < worker->ring->all.count; i++) {
        ClnPeer *peer = worker->ring->all.peers[i];
        if (uv_now(&worker->uv) >= cln_pool_of(worker, peer)->retry_at)
            cln_pool_link(worker, peer, NULL);
    }
}

/* What one node thinks of another is a reason to look, and no more: events come late. */
void cln_pools_hear(ClnWorker *worker, const ClnEvent *event)
{
    const ClnDriver *driver = worker->driver;
    ClnPeer *peer = worker->ring ? cln_ring_find(worker->ring, &event->address) : NULL;
    ClnPool *pool = peer ? cln_pool_of(worker, peer) : NULL;
    if (pool && event->is_up)
        pool->retry_at = pool->failures = 0;
    if (pool && event->is_down && pool->plain)
        cln_pulse_probe(pool->plain);
    if (event->changes_ring)
        cln_control_tell(driver->control, CLN_NEWS_RING);
    if (event->changes_schema && driver->options.schema_changed)
        driver->options.schema_changed(driver->options.data);
}
