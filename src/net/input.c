/* A connection's input buffer, and the memory that passes from it to each request. */
#include "net/connection-private.h"

enum {
    /* What OpenSSL holds for the largest message that it accepts. */
    TLS_HANDSHAKE_SIZE = 192 * 1024,
    RECENT_REQUESTS = 32, /* about how long a large request is remembered */
};

ClnBytes cln_connection_input(const ClnConnection *connection)
{
    return cln_bytes_after(cln_buffer_bytes(&connection->input), connection->consumed);
}

void cln_connection_expect(ClnConnection *connection, gsize size, gboolean is_exact)
{
    connection->expected = size;
    connection->is_expected_exactly = is_exact;
}

/* The memory to reserve for an input buffer of @capacity. */
static gsize input_cost(const ClnConnection *connection, gsize capacity)
{
    return (capacity > MIN_INPUT_SIZE ? capacity : 0) +
           (cln_connection_is_in_handshake(connection) ? TLS_HANDSHAKE_SIZE : 0);
}

/* The size for an empty input: enough for what the client has lately sent at once. */
static gsize first_read_size(const ClnConnection *connection)
{
    if (connection->state == LINGERING || connection->recent_input >= READ_AHEAD_SIZE)
        return READ_AHEAD_SIZE;
    return MAX((gsize)1 << g_bit_storage(connection->recent_input), MIN_INPUT_SIZE);
}

/* A client that sends small requests keeps its buffer, so that it allocates nothing. A handshake
 * does not, because its memory is reserved together with a new buffer. */
void cln_input_drop(ClnConnection *connection)
{
    ClnReservation *memory = &connection->input_memory;
    ClnBuffer *input = &connection->input;
    connection->recent_input -= connection->recent_input / RECENT_REQUESTS;
    connection->recent_input = CLAMP(input->len, connection->recent_input, MAX_READ_AHEAD_SIZE);
    input->len = 0;
    if (input_cost(connection, input->capacity) || first_read_size(connection) > MIN_INPUT_SIZE)
        cln_buffer_clear(input);
    connection->consumed = connection->expected = 0;
    if (!connection->input_waits)
        cln_reservation_resize(memory, MIN(memory->size, input_cost(connection, 0)), CLN_FOR_INPUT);
}

static gboolean resize_input(ClnConnection *connection, gsize capacity, ClnMemoryPurpose purpose)
{
    ClnReservation *memory = &connection->input_memory;
    cln_connection_note_progress(connection);
    return cln_reservation_resize(memory, input_cost(connection, capacity), purpose) &&
           cln_reservation_reallocate(memory, &connection->input, capacity);
}

gboolean cln_input_make_room(ClnConnection *connection)
{
    ClnBuffer *input = &connection->input;
    gboolean was_too_small = input->len == input->capacity && input->capacity < READ_AHEAD_SIZE;
    gsize ample = input->len ? READ_AHEAD_SIZE : first_read_size(connection);
    if (input->data && connection->consumed) {
        input->len -= connection->consumed;
        memmove(input->data, input->data + connection->consumed, input->len);
        connection->consumed = 0;
    }
    gsize needed = MAX(connection->expected, input->len + 1), old = input->capacity;
    if (needed <= old && old <= MAX(2 * needed, MAX_READ_AHEAD_SIZE) && !was_too_small)
        return TRUE;
    if (needed > ample)
        ample = MAX_READ_AHEAD_SIZE;
    if (needed <= ample && resize_input(connection, ample, CLN_FOR_READ_AHEAD))
        return TRUE;
    if (needed > MAX(old, MIN_INPUT_SIZE) && !connection->is_expected_exactly)
        needed = MAX(needed + MIN_INPUT_SIZE, old + MAX(old / 4, MIN(old, READ_AHEAD_SIZE)));
    if (resize_input(connection, MAX(needed, MIN_INPUT_SIZE), CLN_FOR_INPUT))
        return TRUE;
    connection->input_memory.message = input_cost(connection, old);
    return FALSE;
}

/* The request at the start of the input */

ClnReservation *cln_connection_begin_request(ClnConnection *connection)
{
    ClnReservation *memory = &connection->request_memory;
    memory->message += connection->input_memory.size;
    cln_reservation_hand_over(&connection->input_memory, memory, connection->input_memory.size);
    cln_reservation_restart(memory);
    return memory;
}

void cln_connection_end_request(ClnConnection *connection, gsize len)
{
    ClnReservation *memory = &connection->request_memory;
    connection->consumed += len;
    connection->expected = 0;
    if (connection->consumed >= connection->input.len)
        cln_input_drop(connection);
    else
        cln_reservation_move(memory, &connection->input_memory,
                             MIN(memory->size, input_cost(connection, connection->input.capacity)));
    cln_reservation_release(memory);
    cln_connection_note_progress(connection);
}

gboolean cln_connection_can_take_input(const ClnConnection *connection, gsize len)
{
    return !connection->consumed && connection->input.capacity == len && len > MIN_INPUT_SIZE;
}

void cln_connection_take_input(ClnConnection *connection, ClnBuffer *out)
{
    *out = connection->input;
    connection->input = (ClnBuffer){0};
}
