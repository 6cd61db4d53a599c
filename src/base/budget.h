/* budget.h: keeps the memory of all requests within one limit, which is MaxBufferedInMB.
 *
 * Whatever holds memory for a client has a reservation, and grows that before it allocates. Growing
 * never blocks. If it fails, the request is rolled back, so that it holds only its message and no
 * lock. It then waits for a larger reservation, and runs again. budget.md says why that always
 * ends.
 *
 * Threads: a budget is shared. A reservation is used by one thread at a time, and by none while it
 * waits.
 * Ownership: a budget outlives its reservations. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef struct ClnBudget ClnBudget;

/* The part of a budget that serves the small reservations of one event loop, without a lock. */
typedef struct ClnBudgetShard ClnBudgetShard;

ClnBudget *cln_budget_new(gsize limit, guint n_shards);
void cln_budget_free(ClnBudget *budget);

/* Any @number will do. Returns NULL if @budget is NULL. */
ClnBudgetShard *cln_budget_shard(ClnBudget *budget, guint number);

/* Overhead is memory that no request will give back, such as that of an idle connection. Adding
 * fails if there is no room now, or if all overhead would pass @percent of the limit.
 * cln_budget_max_overhead returns that bound in bytes. The first two accept a NULL @budget. */
gboolean cln_budget_add_overhead(ClnBudget *budget, gsize bytes, guint percent);
void cln_budget_remove_overhead(ClnBudget *budget, gsize bytes);
gsize cln_budget_max_overhead(const ClnBudget *budget, guint percent);

typedef struct {
    gsize reserved; /* bytes, without the overhead */
    guint waiting;  /* reservations that wait now */
    guint64 waits;  /* how often one has had to */
} ClnBudgetUsage;

ClnBudgetUsage cln_budget_usage(ClnBudget *budget);

/* What memory is wanted for. Each purpose leaves room for those below it, so that a request which
 * has arrived can also run. */
typedef enum {
    CLN_FOR_READ_AHEAD, /* input that may not come; it is never waited for */
    CLN_FOR_INPUT,
    CLN_FOR_WORK,
    CLN_FOR_OUTPUT, /* a reply that exists already; it is never waited for */
} ClnMemoryPurpose;

/* Initialize it as {shard}. One without a shard has no limit. */
typedef struct {
    ClnBudgetShard *shard;
    gsize size;          /* what the budget has granted */
    gsize used;          /* what the owner has counted; it may pass @size until the next check */
    gsize message;       /* the part of @used that is kept when the request is rolled back */
    gboolean is_refused; /* the outcome of the last wait */

    /* Private. */
    gsize local;  /* the part of @size that is from the shard */
    gsize shared; /* the part that is from the shared pool */
    gsize needed; /* the size that it has failed to get, or 0 */
    ClnMemoryPurpose purpose;
    gboolean has_priority, is_waiting, is_stalled;
    GList link;
    guint64 ticket;
    void (*wake)(gpointer data);
} ClnReservation;

/* For the owner of a reservation */

/* Makes both the size and the use @bytes. Shrinking always succeeds. */
gboolean cln_reservation_resize(ClnReservation *reservation, gsize bytes, ClnMemoryPurpose purpose);

/* Gives everything back, and leaves the reservation ready for use. */
void cln_reservation_release(ClnReservation *reservation);

/* Moves @bytes of the size to another reservation of the same shard. The second also moves the
 * right to grow beyond the shared pool, for when @to takes over the request itself. */
void cln_reservation_move(ClnReservation *from, ClnReservation *to, gsize bytes);
void cln_reservation_hand_over(ClnReservation *from, ClnReservation *to, gsize bytes);

/* Starts an attempt at a request: nothing but its message is counted. */
static inline void cln_reservation_restart(ClnReservation *reservation)
{
    reservation->used = reservation->message;
    reservation->needed = 0;
}

/* Whether the attempt that ended with @error has to wait for memory, and not for a worker. */
static inline gboolean cln_reservation_is_short(const ClnReservation *reservation,
                                                const GError *error)
{
    return cln_error_is(error, CLN_ERROR_WOULD_BLOCK) && reservation && reservation->needed;
}

/* Call this after a failure to grow, once everything but the message has been freed. It calls @wake
 * exactly once: on any thread, perhaps before it returns, and under a lock, so @wake may only
 * schedule work. By then the reservation has the size that it lacked, or @is_refused is set. */
void cln_reservation_wait(ClnReservation *reservation, void (*wake)(gpointer data), gpointer data);

/* Says whether the memory is held for a client that makes no progress. Nobody waits for such
 * memory: a request that cannot do without it is refused. A change of size may clear the mark. */
void cln_reservation_set_stalled(ClnReservation *reservation, gboolean is_stalled);

/* For code that works for a request. @reservation may be NULL, for no limit. A failure is
 * CLN_ERROR_WOULD_BLOCK, even in a blocking call, and must reach the front end with nothing
 * changed. */

enum {
    CLN_SIZE_IN_HASH_TABLE = 48, /* the most that a key takes in a GHashTable, while that grows */
};

/* The slow paths of cln_reservation_ensure and cln_reservation_reserve. */
gboolean cln_reservation_extend(ClnReservation *reservation, gsize extra, GError **error);
gboolean cln_reservation_grow_buffer(ClnReservation *reservation, ClnBuffer *buffer, gsize extra,
                                     GError **error);

/* Makes sure of room for all that is counted, and for @extra bytes more. This alone is enough for
 * memory that is freed before anything else is counted. */
static inline gboolean cln_reservation_ensure(ClnReservation *reservation, gsize extra,
                                              GError **error)
{
    return !reservation || G_LIKELY(reservation->used + extra <= reservation->size) ||
           cln_reservation_extend(reservation, extra, error);
}

/* Counts @bytes without a check, for code that cannot fail. A check must follow soon. */
static inline void cln_reservation_count(ClnReservation *reservation, gsize bytes)
{
    if (reservation)
        reservation->used += bytes;
}

/* Optional, since nothing stays counted beyond the request. */
static inline void cln_reservation_uncount(ClnReservation *reservation, gsize bytes)
{
    if (reservation)
        reservation->used -= MIN(bytes, reservation->used);
}

/* Counts @bytes that are about to be allocated. */
static inline gboolean cln_reservation_grow(ClnReservation *reservation, gsize bytes,
                                            GError **error)
{
    if (!cln_reservation_ensure(reservation, bytes, error))
        return FALSE;
    cln_reservation_count(reservation, bytes);
    return TRUE;
}

/* Counts @count items that are about to be appended to @array. It also makes sure of room for a
 * copy of the array, which growing it and sorting it both make. */
static inline gboolean cln_reservation_grow_array(ClnReservation *reservation, GArray *array,
                                                  gsize count, GError **error)
{
    gsize size = g_array_get_element_size(array);
    return cln_reservation_grow(reservation, count * size, error) &&
           cln_reservation_ensure(reservation, (array->len + count) * size, error);
}

/* Like cln_buffer_reserve, but counts the capacity that it adds. */
static inline gboolean cln_reservation_reserve(ClnReservation *reservation, ClnBuffer *buffer,
                                               gsize extra, GError **error)
{
    return G_LIKELY(buffer->capacity - buffer->len > extra) ||
           cln_reservation_grow_buffer(reservation, buffer, extra, error);
}

/* Frees a buffer that has grown only through cln_reservation_reserve. */
static inline void cln_reservation_clear_buffer(ClnReservation *reservation, ClnBuffer *buffer)
{
    cln_reservation_uncount(reservation, buffer->capacity);
    cln_buffer_clear(buffer);
}

/* Changes the capacity of @buffer, for which @reservation already has room. Unlike realloc, it does
 * not need room for the old bytes and their copy at once. If the system has no memory, it fails,
 * and the next wait is refused. */
gboolean cln_reservation_reallocate(ClnReservation *reservation, ClnBuffer *buffer, gsize capacity);
