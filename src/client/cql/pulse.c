#include "client/cql/link.h"

/* Ticks are counted, and not read off a clock, so that a worker which was itself held up does not
 * blame the nodes. */
enum {
    SECOND = 1000 / CLN_TICK_MS,

    /* The silence after which a heartbeat is sent, with and without flights to answer. */
    BUSY_SILENCE = SECOND / 2,
    IDLE_SILENCE = 5 * SECOND,

    /* How long a heartbeat or a step of the greeting goes unanswered before the node is avoided,
     * and before it is given up. */
    QUIET = SECOND,
    NO_CONNECTION = 5 * SECOND,
    DEAD = 10 * SECOND,

    UNUSED_SESSION = 60 * SECOND,
    UNUSED_STRANGER = 5 * SECOND,
};

void cln_pulse_reset(ClnLink *link)
{
    link->silent_ticks = link->probe_ticks = 0;
    if (link->is_quiet)
        cln_pool_of(link->worker, link->peer)->quiet_links--;
    link->is_quiet = FALSE;
}

void cln_pulse_probe(ClnLink *link)
{
    if (link->is_probing || link->state < CLN_LINK_READY)
        return;
    link->is_probing = TRUE;
    link->probe_ticks = 0;
    cln_frame_end(cln_link_begin_frame(CLN_OP_OPTIONS, CLN_OWN_STREAM, &link->own), &link->own);
    cln_link_wake(link);
}

/* The flights that another node can safely take do not wait to see whether this one is dead. */
static void fall_quiet(ClnLink *link)
{
    link->is_quiet = TRUE;
    cln_pool_of(link->worker, link->peer)->quiet_links++;
    g_autoptr(GPtrArray) flights = cln_link_flights(link, TRUE);
    for (guint i = 0; i < flights->len; i++) {
        ClnFlight *flight = flights->pdata[i];
        gboolean is_safe = flight->is_idempotent || flight->queue || flight->unprepared;
        ClnPeer *other = is_safe && !flight->only_peer ? cln_route(flight, TRUE) : NULL;
        if (other)
            cln_flight_move(flight, cln_link_withdraw(flight), other);
    }
}

static gboolean is_unused(const ClnLink *link)
{
    if (link->sent || link->waiting.length || link->parked.length)
        return FALSE;
    return link->state == CLN_LINK_RETIRED ||
           (link->session && link->idle_ticks >= UNUSED_SESSION) ||
           (!link->peer->is_member && link->idle_ticks >= UNUSED_STRANGER);
}

void cln_pulse_tick(ClnLink *link)
{
    link->idle_ticks++;
    link->silent_ticks++;
    if (link->is_probing || link->state < CLN_LINK_READY)
        link->probe_ticks++;
    else if (link->silent_ticks >= (link->sent ? BUSY_SILENCE : IDLE_SILENCE))
        cln_pulse_probe(link);

    guint patience = link->state == CLN_LINK_CONNECTING ? NO_CONNECTION : DEAD;
    if (is_unused(link))
        cln_link_close(link);
    else if (link->probe_ticks >= patience)
        cln_link_lose(link, "it has not answered for %u seconds", patience / SECOND);
    else if (link->probe_ticks >= QUIET && !link->is_quiet)
        fall_quiet(link);
    else if (link->abandoned >= CLN_MOST_STREAMS / 2 && link->state == CLN_LINK_READY)
        cln_link_retire(link);
}
