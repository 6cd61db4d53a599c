/* A connection's unsent replies, and the memory that they take over from their requests. */
#include "net/connection-private.h"

enum {
    MAX_COPIED_REPLY = 4 * 1024,
};

ClnBuffer *cln_connection_output(ClnConnection *connection)
{
    if (!connection->output.data) {
        connection->output = cln_loop_take_buffer(connection->loop);
        cln_buffer_reserve(&connection->output, INITIAL_OUTPUT_SIZE - 1);
    }
    return &connection->output;
}

gsize cln_output_size(const ClnConnection *connection)
{
    return connection->output_size + connection->queued_size + connection->sending.capacity;
}

static void take_over_replies(ClnConnection *connection, ClnReservation *memory)
{
    gsize size = cln_output_size(connection), held = MIN(connection->reply_memory.size, size);
    cln_reservation_move(memory, &connection->reply_memory,
                         MIN(size - held, memory->size - memory->message));
    if (!connection->is_writing)
        cln_connection_note_progress(connection);
}

void cln_connection_keep_output(ClnConnection *connection, ClnReservation *memory)
{
    ClnBuffer *output = &connection->output;
    if (G_LIKELY(output->capacity <= INITIAL_OUTPUT_SIZE))
        return;
    /* An attempt that has failed leaves behind the room for what it had written. */
    if (output->capacity > 2 * MAX(output->len, MAX_READ_AHEAD_SIZE))
        cln_reservation_reallocate(NULL, output, MAX(output->len + 1, INITIAL_OUTPUT_SIZE));
    connection->output_size = output->capacity;
    take_over_replies(connection, memory);
}

void cln_connection_send(ClnConnection *connection, ClnBuffer *reply, ClnReservation *memory)
{
    if (connection->state >= LINGERING) {
        cln_buffer_clear(reply);
        return;
    }
    if (reply->len <= MAX_COPIED_REPLY) {
        cln_buffer_append(cln_connection_output(connection), cln_buffer_bytes(reply));
        cln_buffer_clear(reply);
        return;
    }
    g_queue_push_tail(&connection->queued, g_memdup2(reply, sizeof *reply));
    connection->queued_size += reply->capacity;
    *reply = (ClnBuffer){0};
    take_over_replies(connection, memory);
}

gboolean cln_output_count(ClnConnection *connection, gsize extra)
{
    return cln_reservation_resize(&connection->reply_memory, cln_output_size(connection) + extra,
                                  CLN_FOR_OUTPUT);
}

gboolean cln_output_take_queued(ClnConnection *connection)
{
    ClnBuffer *next = g_queue_pop_head(&connection->queued);
    gboolean has_next = next != NULL;
    if (connection->sending.capacity == INITIAL_OUTPUT_SIZE)
        cln_loop_keep_buffer(connection->loop, &connection->sending);
    else
        cln_buffer_clear(&connection->sending);
    connection->sent = 0;
    if (has_next) {
        connection->sending = *next;
        connection->queued_size -= next->capacity;
        g_free(next);
    }
    if (connection->reply_memory.size > cln_output_size(connection))
        cln_output_count(connection, 0);
    return has_next;
}
