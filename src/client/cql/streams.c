#include "client/cql/link.h"
#include "protocol/native/response.h"

enum {
    GOOD_WRITE = 256 * 1024,
    /* What a frame may have besides a result: warnings, an error, an event or a greeting. */
    LARGEST_ASIDE = 1024 * 1024,
};

/* The mark of a stream whose flight has left. Its answer may yet come, so it is not free. */
static ClnFlight abandoned;

/* Coming and going */

static void enqueue(ClnFlight *flight, GQueue *queue)
{
    flight->queue = queue;
    g_queue_push_tail_link(queue, &flight->place);
}

static void dequeue(ClnFlight *flight)
{
    g_queue_unlink(g_steal_pointer(&flight->queue), &flight->place);
}

void cln_link_add(ClnLink *link, ClnFlight *flight)
{
    flight->link = link;
    link->idle_ticks = 0;
    enqueue(flight, &link->waiting);
    cln_link_wake(link);
}

/* Where the PREPARE of @statement has failed, the next flight that needs it sends its own. */
static void end_preparing(ClnLink *link, ClnStatement *statement, gboolean is_prepared)
{
    g_ptr_array_remove_fast(link->preparing, statement);
    for (GList *at = link->parked.head, *next; at; at = next) {
        ClnFlight *flight = at->data;
        next = at->next;
        if (flight->unprepared == statement) {
            flight->unprepared = is_prepared ? NULL : statement;
            dequeue(flight);
            cln_link_add(link, flight);
        }
    }
}

gboolean cln_link_withdraw(ClnFlight *flight)
{
    ClnLink *link = g_steal_pointer(&flight->link);
    if (flight->queue) {
        dequeue(flight);
        return FALSE;
    }
    link->streams->pdata[flight->stream] = &abandoned;
    link->sent--;
    link->abandoned++;
    if (flight->unprepared)
        end_preparing(link, flight->unprepared, FALSE);
    return !flight->unprepared;
}

static ClnFlight *flight_on(const ClnLink *link, guint stream)
{
    ClnFlight *flight = link->streams->pdata[stream];
    return flight == &abandoned ? NULL : flight;
}

GPtrArray *cln_link_flights(const ClnLink *link, gboolean with_sent)
{
    GPtrArray *flights = g_ptr_array_new();
    for (guint stream = 0; with_sent && stream < link->streams->len; stream++) {
        if (flight_on(link, stream))
            g_ptr_array_add(flights, flight_on(link, stream));
    }
    for (const GList *at = link->parked.head; at; at = at->next)
        g_ptr_array_add(flights, at->data);
    for (const GList *at = link->waiting.head; at; at = at->next)
        g_ptr_array_add(flights, at->data);
    return flights;
}

/* Writing */

/* Returns the own stream where all others are taken. */
static guint next_stream(ClnLink *link)
{
    GArray *free = link->free_streams;
    if (!free->len && link->streams->len <= CLN_MOST_STREAMS) {
        g_array_append_val(free, link->streams->len);
        g_ptr_array_add(link->streams, NULL);
    }
    return free->len ? g_array_index(free, guint, free->len - 1) : CLN_OWN_STREAM;
}

/* Writes the flight, or the PREPARE that it needs first. Returns FALSE where that is on its way. */
static gboolean write_frame(ClnLink *link, ClnFlight *flight, guint stream, ClnBuffer *out)
{
    gsize start = cln_link_begin_frame(flight->opcode, stream, out);
    if (flight->unprepared || !cln_flight_write(flight, out)) {
        out->len = start;
        if (g_ptr_array_find(link->preparing, flight->unprepared, NULL))
            return FALSE;
        g_ptr_array_add(link->preparing, flight->unprepared);
        cln_link_begin_frame(CLN_OP_PREPARE, stream, out);
        cln_native_bytes(out, flight->unprepared->text);
    }
    cln_frame_end(start, out);
    return TRUE;
}

void cln_streams_write(ClnLink *link, ClnBuffer *out)
{
    while (link->waiting.head) {
        guint stream = next_stream(link);
        if (stream == CLN_OWN_STREAM)
            return;
        if (out->len >= GOOD_WRITE) {
            cln_link_wake(link);
            return;
        }
        ClnFlight *flight = link->waiting.head->data;
        dequeue(flight);
        if (!write_frame(link, flight, stream, out)) {
            enqueue(flight, &link->parked);
            continue;
        }
        g_array_set_size(link->free_streams, link->free_streams->len - 1);
        link->streams->pdata[stream] = flight;
        link->sent++;
        flight->stream = stream;
        if (flight->opcode == CLN_OP_REGISTER)
            link->worker->listener = link;
    }
}

/* Reading */

static void free_stream(ClnLink *link, guint stream)
{
    ClnFlight *flight = flight_on(link, stream);
    if (flight)
        cln_link_withdraw(flight);
    link->streams->pdata[stream] = NULL;
    link->abandoned--;
    g_array_append_val(link->free_streams, stream);
    if (link->waiting.head)
        cln_link_wake(link);
}

static gboolean changes_session(const ClnLink *link, ClnUnpacker in)
{
    return cln_native_take_int(&in) == CLN_RESULT_KEYSPACE &&
           !(link->session &&
             cln_bytes_equal(cln_native_take_string(&in), cln_bytes_of(link->session)));
}

static void take_answer(ClnLink *link, const ClnFrame *frame, ClnUnpacker *in)
{
    ClnFlight *flight = flight_on(link, (guint)frame->stream);
    if (flight && flight->unprepared && frame->opcode == CLN_OP_RESULT)
        end_preparing(link, flight->unprepared, TRUE);
    free_stream(link, (guint)frame->stream);
    if (frame->opcode == CLN_OP_RESULT && changes_session(link, *in))
        cln_link_retire(link);
    if (flight && frame->opcode == CLN_OP_ERROR)
        cln_flight_take_error(flight, link->peer, in);
    else if (flight)
        cln_flight_take_result(flight, link->peer, in->rest);
}

static void take_frame(ClnLink *link, const ClnFrame *frame, ClnBytes body)
{
    ClnUnpacker in = cln_frame_open(frame, body);
    if (in.overrun) {
        cln_link_lose(link, "it sent a frame that ends too early");
    } else if (link->state < CLN_LINK_READY) {
        cln_greeting_continue(link, frame->opcode, &in);
    } else if (frame->stream > CLN_OWN_STREAM) {
        take_answer(link, frame, &in);
    } else if (frame->stream == CLN_OWN_STREAM) {
        link->is_probing = FALSE;
    } else if (link == link->worker->listener) {
        ClnEvent event = cln_event_take(&in);
        cln_pools_hear(link->worker, &event);
    }
}

static gboolean is_expected(const ClnLink *link, const ClnFrame *frame)
{
    if (frame->flags & CLN_FRAME_COMPRESSED)
        return FALSE;
    if (frame->stream < CLN_OWN_STREAM)
        return frame->opcode == CLN_OP_EVENT && frame->length <= LARGEST_ASIDE;
    if (frame->stream == CLN_OWN_STREAM)
        return frame->length <= LARGEST_ASIDE;
    if ((guint)frame->stream >= link->streams->len || !link->streams->pdata[frame->stream])
        return FALSE;
    const ClnFlight *flight = flight_on(link, (guint)frame->stream);
    return !flight || frame->opcode == CLN_OP_ERROR ||
           frame->opcode == (flight->opcode == CLN_OP_REGISTER ? CLN_OP_READY : CLN_OP_RESULT);
}

/* An answer that there is no room for is dropped as it arrives, and the link stays in use. */
static gboolean refuse_if_large(ClnLink *link, const ClnFrame *frame)
{
    if (frame->length <= LARGEST_ASIDE)
        return FALSE;
    ClnFlight *flight = flight_on(link, (guint)frame->stream);
    if (flight && frame->length - LARGEST_ASIDE <= flight->exchange->room)
        return FALSE;
    free_stream(link, (guint)frame->stream);
    if (flight)
        cln_flight_refuse_answer(flight);
    link->skipping = CLN_FRAME_HEADER_SIZE + (gsize)frame->length;
    return TRUE;
}

/* Returns how many bytes it is done with. */
static gsize take_frames(ClnLink *link, ClnBytes input)
{
    ClnBytes rest = input;
    while (link->state != CLN_LINK_CLOSED) {
        gsize skipped = MIN(link->skipping, rest.len);
        link->skipping -= skipped;
        rest = cln_bytes_after(rest, skipped);
        ClnFrame frame;
        if (!cln_frame_read_header(rest, &frame))
            break;
        if (frame.version != CLN_NATIVE_NEWEST || !frame.is_response) {
            cln_link_lose(link, "it does not speak version %d of Cassandra's native protocol",
                          CLN_NATIVE_NEWEST);
        } else if (!is_expected(link, &frame)) {
            cln_link_lose(link, "it sent a frame that was not asked for");
        } else if (!refuse_if_large(link, &frame)) {
            if (rest.len - CLN_FRAME_HEADER_SIZE < frame.length)
                break;
            take_frame(link, &frame, cln_bytes(rest.data + CLN_FRAME_HEADER_SIZE, frame.length));
            rest = cln_bytes_after(rest, CLN_FRAME_HEADER_SIZE + (gsize)frame.length);
        }
    }
    return input.len - rest.len;
}

void cln_streams_read(ClnLink *link, ClnBytes bytes)
{
    ClnBuffer *input = &link->input;
    /* Whole frames are read where they have arrived. */
    if (!input->len) {
        cln_buffer_append(input, cln_bytes_after(bytes, take_frames(link, bytes)));
        return;
    }
    cln_buffer_append(input, bytes);
    gsize taken = take_frames(link, cln_buffer_bytes(input));
    input->len -= taken;
    if (!input->len)
        cln_buffer_clear(input);
    else if (taken)
        memmove(input->data, input->data + taken, input->len);
}
