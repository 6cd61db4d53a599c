#include "base/budget.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define KB ((gsize)1 << 10)
#define MB ((gsize)1 << 20)

enum {
    /* The first thousand connections are a part of what MemoryInMB sets aside for the process. */
    BASE_FOR_OVERHEAD = 4 * MB,
    /* The shards, and the freed pages that the allocator keeps, each get this much of a limit of
     * SMALL_LIMIT, and a share of what is beyond. A tiny limit gives up nothing for them. */
    BASE_FOR_SHARDS = 4 * MB,
    BASE_FOR_FREED = 4 * MB,
    SMALL_LIMIT = 64 * MB,
    TINY_LIMIT = 16 * MB,

    /* The sizes up to which a reservation is served by its shard. */
    MAX_TINY = 16 * KB,
    MAX_SMALL_INPUT = 64 * KB,
    MAX_SMALL = 256 * KB,

    MIN_STEP = 4 * KB,
    MOVE_STEP = MB,
    CACHE_LINE = 64,
};

struct ClnBudgetShard {
    _Alignas(CACHE_LINE) atomic_size_t used;
    gsize limit;
    ClnBudget *budget;
};

struct ClnBudget {
    gsize limit; /* without the shards and @max_freed */
    gsize configured_limit;
    ClnBudgetShard *shards;
    guint n_shards;
    gsize max_freed;
    atomic_size_t freed; /* since the last purge */

    GMutex mutex;
    gsize overhead;
    gsize used;
    gsize shared;  /* the part of @used that is in the shared pool */
    gsize idle;    /* the part of @used whose reservations wait or are stalled */
    gsize stalled; /* the part of @idle that is stalled, which is never in the shared pool */
    /* The one reservation that may grow beyond the shared pool. It is NULL only if none waits. */
    ClnReservation *priority;
    GQueue inputs, work; /* the others that wait, oldest first */
    guint64 waits;
};

static gsize excess(gsize amount, gsize limit)
{
    return amount - MIN(amount, limit);
}

ClnBudget *cln_budget_new(gsize limit, guint n_shards)
{
    gsize for_shards = BASE_FOR_SHARDS + excess(limit, SMALL_LIMIT) / 10;
    gsize max_freed = BASE_FOR_FREED + excess(limit, SMALL_LIMIT) / 32;
    ClnBudget *budget = g_new(ClnBudget, 1);
    *budget = (ClnBudget){limit - MIN(for_shards + max_freed, excess(limit, TINY_LIMIT) / 5), limit,
                          g_aligned_alloc(n_shards, sizeof(ClnBudgetShard), CACHE_LINE), n_shards,
                          max_freed};
    g_mutex_init(&budget->mutex);
    for (guint i = 0; i < n_shards; i++)
        budget->shards[i] = (ClnBudgetShard){0, for_shards / n_shards, budget};
    return budget;
}

void cln_budget_free(ClnBudget *budget)
{
    g_mutex_clear(&budget->mutex);
    g_aligned_free(budget->shards);
    g_free(budget);
}

ClnBudgetShard *cln_budget_shard(ClnBudget *budget, guint number)
{
    return budget ? &budget->shards[number % budget->n_shards] : NULL;
}

ClnBudgetUsage cln_budget_usage(ClnBudget *budget)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&budget->mutex);
    ClnBudgetUsage usage = {budget->used, budget->inputs.length + budget->work.length,
                            budget->waits};
    usage.waiting += budget->priority && budget->priority->is_waiting;
    for (guint i = 0; i < budget->n_shards; i++)
        usage.reserved += budget->shards[i].used;
    return usage;
}

/* The totals. All of this runs under the mutex. */

static gsize capacity_of(const ClnBudget *budget)
{
    return excess(budget->limit, excess(budget->overhead, BASE_FOR_OVERHEAD));
}

static gsize free_bytes(const ClnBudget *budget)
{
    return excess(capacity_of(budget), budget->used);
}

static gsize global_size(const ClnReservation *reservation)
{
    return reservation->size - reservation->local;
}

/* A reservation is taken out of the totals before it changes, and put back afterwards. */
static void take_out(ClnBudget *budget, ClnReservation *reservation)
{
    budget->used -= global_size(reservation);
    budget->shared -= reservation->shared;
    if (reservation->is_waiting || reservation->is_stalled)
        budget->idle -= global_size(reservation);
    if (reservation->is_stalled)
        budget->stalled -= global_size(reservation);
    reservation->is_stalled = FALSE;
}

static void put_back(ClnBudget *budget, ClnReservation *reservation)
{
    reservation->shared =
        reservation->has_priority ? 0 : MIN(reservation->shared, global_size(reservation));
    budget->used += global_size(reservation);
    budget->shared += reservation->shared;
    if (reservation->is_waiting || reservation->is_stalled)
        budget->idle += global_size(reservation);
    if (reservation->is_stalled)
        budget->stalled += global_size(reservation);
}

static void set_priority(ClnBudget *budget, ClnReservation *reservation, gboolean has_priority)
{
    if (reservation->has_priority || has_priority)
        budget->priority = has_priority ? reservation : NULL;
    reservation->has_priority = has_priority;
}

static gsize shared_limit(const ClnBudget *budget, ClnMemoryPurpose purpose)
{
    return capacity_of(budget) / (purpose == CLN_FOR_INPUT ? 8 : 4);
}

/* What a waiting reservation is to get. How much work needs is known only once it has run, so it
 * gets half as much again as it has failed at. That keeps the number of attempts low. */
static gsize wanted_size(const ClnReservation *reservation)
{
    return reservation->needed +
           (reservation->purpose == CLN_FOR_WORK ? reservation->needed / 2 : 0);
}

/* The shared pool must not take what the reservation with priority is waiting for. */
static gboolean fits_in_shared(const ClnBudget *budget, gsize more, ClnMemoryPurpose purpose)
{
    const ClnReservation *first = budget->priority;
    gsize promised = first && first->is_waiting ? wanted_size(first) + budget->stalled : 0;
    return more <= free_bytes(budget) && budget->shared + more <= shared_limit(budget, purpose) &&
           budget->shared + more + promised <= capacity_of(budget);
}

/* Waiting */

static GQueue *queue_of(ClnBudget *budget, const ClnReservation *reservation)
{
    return reservation->purpose == CLN_FOR_INPUT ? &budget->inputs : &budget->work;
}

/* Adds @more bytes to the reservation or, if that is 0, refuses it. */
static void end_wait(ClnBudget *budget, ClnReservation *reservation, gsize more)
{
    take_out(budget, reservation);
    reservation->is_waiting = FALSE;
    reservation->is_refused = !more;
    reservation->needed = 0;
    reservation->size += more;
    reservation->shared += more;
    if (!more)
        set_priority(budget, reservation, FALSE);
    put_back(budget, reservation);
    reservation->wake(reservation->link.data);
}

static ClnReservation *reservation_at(GList *link)
{
    return link ? G_STRUCT_MEMBER_P(link, -G_STRUCT_OFFSET(ClnReservation, link)) : NULL;
}

static void give_priority_to_oldest(ClnBudget *budget)
{
    ClnReservation *input = reservation_at(budget->inputs.head);
    ClnReservation *work = reservation_at(budget->work.head);
    ClnReservation *oldest = !work || (input && input->ticket < work->ticket) ? input : work;
    if (!oldest)
        return;
    g_queue_unlink(queue_of(budget, oldest), &oldest->link);
    take_out(budget, oldest);
    set_priority(budget, oldest, TRUE);
    put_back(budget, oldest);
}

/* The reservation with priority waits for the memory of requests that are running, and of clients
 * that make progress. It is refused if even all of that would not be enough. */
static void serve_priority(ClnBudget *budget)
{
    for (;;) {
        if (!budget->priority)
            give_priority_to_oldest(budget);
        ClnReservation *first = budget->priority;
        if (!first || !first->is_waiting)
            return;
        gsize obtainable = excess(capacity_of(budget), budget->idle);
        gsize more = MIN(wanted_size(first) - first->size, obtainable);
        if (first->needed - first->size > obtainable)
            end_wait(budget, first, 0);
        else if (more <= free_bytes(budget))
            end_wait(budget, first, more);
        else
            return;
    }
}

/* Those that are too large for the shared pool are passed over, and wait for the priority. */
static void serve_shared(ClnBudget *budget, GQueue *queue)
{
    for (GList *link = queue->head, *next; link; link = next) {
        ClnReservation *reservation = reservation_at(link);
        gsize more = wanted_size(reservation) - reservation->size;
        next = link->next;
        if (more > shared_limit(budget, reservation->purpose))
            continue;
        if (!fits_in_shared(budget, more, reservation->purpose))
            return;
        g_queue_unlink(queue, link);
        end_wait(budget, reservation, more);
    }
}

static void serve_and_unlock(ClnBudget *budget)
{
    serve_priority(budget);
    serve_shared(budget, &budget->work);
    serve_shared(budget, &budget->inputs);
    g_mutex_unlock(&budget->mutex);
}

static ClnBudget *lock(const ClnReservation *reservation)
{
    g_mutex_lock(&reservation->shard->budget->mutex);
    return reservation->shard->budget;
}

/* Overhead */

gsize cln_budget_max_overhead(const ClnBudget *budget, guint percent)
{
    return BASE_FOR_OVERHEAD + budget->configured_limit / 100 * percent;
}

gboolean cln_budget_add_overhead(ClnBudget *budget, gsize bytes, guint percent)
{
    if (!budget)
        return TRUE;
    g_mutex_lock(&budget->mutex);
    gsize total = budget->overhead + bytes;
    gboolean fits = total <= cln_budget_max_overhead(budget, percent) &&
                    budget->used + excess(total, BASE_FOR_OVERHEAD) <= budget->limit;
    budget->overhead += fits ? bytes : 0;
    serve_and_unlock(budget);
    return fits;
}

void cln_budget_remove_overhead(ClnBudget *budget, gsize bytes)
{
    if (!budget)
        return;
    g_mutex_lock(&budget->mutex);
    budget->overhead -= bytes;
    serve_and_unlock(budget);
}

/* Growing and shrinking */

/* The last quarter of a shard is kept for the smallest calls, and read-ahead gets only half. So
 * clients that wait with the start of a large request cannot use it up. */
static gboolean take_local(ClnReservation *reservation, gsize size, ClnMemoryPurpose purpose)
{
    ClnBudgetShard *shard = reservation->shard;
    gsize more = size - reservation->size;
    gsize rank = purpose == CLN_FOR_OUTPUT ? more : size;
    guint quarters = purpose == CLN_FOR_READ_AHEAD ? 2 : rank > MAX_TINY ? 3 : 4;
    if (rank > (purpose == CLN_FOR_INPUT ? MAX_SMALL_INPUT : MAX_SMALL))
        return FALSE;
    if (atomic_fetch_add(&shard->used, more) + more > shard->limit / 4 * quarters) {
        shard->used -= more;
        return FALSE;
    }
    /* Nothing that the budget's totals count has changed, and so no lock is needed. */
    reservation->local += more;
    reservation->size = size;
    return TRUE;
}

static gboolean take_global(ClnReservation *reservation, gsize size, ClnMemoryPurpose purpose)
{
    ClnBudget *budget = lock(reservation);
    gsize more = size - reservation->size;
    gboolean is_shared = fits_in_shared(budget, more, purpose);
    gboolean needs_priority = !is_shared && purpose != CLN_FOR_OUTPUT;
    gboolean fits = more <= free_bytes(budget) &&
                    (!needs_priority || !budget->priority || reservation->has_priority);
    if (fits) {
        take_out(budget, reservation);
        reservation->size = size;
        reservation->shared += is_shared ? more : 0;
        if (needs_priority)
            set_priority(budget, reservation, TRUE);
        put_back(budget, reservation);
    }
    g_mutex_unlock(&budget->mutex);
    return fits;
}

static gboolean take(ClnReservation *reservation, gsize size, ClnMemoryPurpose purpose)
{
    if (!reservation->shard) {
        reservation->size = reservation->local = size;
        return TRUE;
    }
    return take_local(reservation, size, purpose) ||
           (purpose != CLN_FOR_READ_AHEAD && take_global(reservation, size, purpose));
}

static void shrink_local(ClnReservation *reservation, gsize size)
{
    gsize less = excess(reservation->local, size);
    if (less && reservation->shard)
        reservation->shard->used -= less;
    reservation->local -= less;
    reservation->size = reservation->used = size;
}

/* Whether the budget's totals know of the reservation. A small one changes without the mutex. */
static gboolean is_global(const ClnReservation *reservation)
{
    return global_size(reservation) || reservation->has_priority;
}

/* This is jemalloc's, and NULL in a program that has another allocator. */
extern int mallctl(const char *name, void *old, size_t *old_size, void *new, size_t new_size)
    __attribute__((weak));

/* The allocator keeps freed pages for a second, and cannot always reuse them. So once they fill
 * their part of the limit, they are returned to the system. Arena 4096 stands for all arenas. */
static void note_freed(const ClnReservation *reservation, gsize bytes)
{
    ClnBudget *budget = reservation->shard->budget;
    if (!mallctl || atomic_fetch_add(&budget->freed, bytes) + bytes < budget->max_freed)
        return;
    budget->freed = 0;
    mallctl("arena.4096.purge", NULL, NULL, NULL, 0);
}

static void shrink(ClnReservation *reservation, gsize size)
{
    if (!is_global(reservation)) {
        shrink_local(reservation, size);
        return;
    }
    note_freed(reservation, reservation->size - size);
    ClnBudget *budget = lock(reservation);
    take_out(budget, reservation);
    shrink_local(reservation, size);
    if (!size)
        set_priority(budget, reservation, FALSE);
    put_back(budget, reservation);
    serve_and_unlock(budget);
}

gboolean cln_reservation_resize(ClnReservation *reservation, gsize bytes, ClnMemoryPurpose purpose)
{
    if (bytes > reservation->size && !take(reservation, bytes, purpose)) {
        reservation->needed = bytes;
        reservation->purpose = purpose;
        return FALSE;
    }
    if (bytes < reservation->size || !bytes)
        shrink(reservation, bytes);
    reservation->used = bytes;
    return TRUE;
}

void cln_reservation_release(ClnReservation *reservation)
{
    shrink(reservation, 0);
    reservation->message = reservation->needed = 0;
    reservation->is_refused = FALSE;
}

static gboolean fail_for_memory(GError **error)
{
    return cln_fail(error, CLN_ERROR_WOULD_BLOCK, "there is no memory for this call now");
}

/* It takes a little more than it needs, so that it has to come here seldom. */
static gboolean try_extend(ClnReservation *reservation, gsize extra)
{
    gsize needed = reservation->used + extra;
    gsize ample = MAX(needed, reservation->size + MAX(reservation->size / 16, MIN_STEP));
    return needed <= reservation->size || take(reservation, ample, CLN_FOR_WORK) ||
           (ample > needed && take(reservation, needed, CLN_FOR_WORK));
}

gboolean cln_reservation_extend(ClnReservation *reservation, gsize extra, GError **error)
{
    if (try_extend(reservation, extra))
        return TRUE;
    reservation->needed = MAX(reservation->needed, reservation->used + extra);
    reservation->purpose = CLN_FOR_WORK;
    return fail_for_memory(error);
}

/* Moving */

static void move_size(ClnReservation *from, ClnReservation *to, gsize bytes)
{
    gsize local = excess(bytes, global_size(from)), shared = MIN(bytes, from->shared);
    from->size -= bytes;
    from->local -= local;
    from->shared -= shared;
    from->used = MIN(from->used, from->size);
    to->size += bytes;
    to->local += local;
    to->shared += shared;
    to->used = to->size;
}

static void move(ClnReservation *from, ClnReservation *to, gsize bytes, gboolean with_priority)
{
    if (!is_global(from)) {
        move_size(from, to, bytes);
        return;
    }
    ClnBudget *budget = lock(from);
    take_out(budget, from);
    take_out(budget, to);
    move_size(from, to, bytes);
    if (with_priority && from->has_priority) {
        set_priority(budget, from, FALSE);
        set_priority(budget, to, TRUE);
    }
    put_back(budget, from);
    put_back(budget, to);
    g_mutex_unlock(&budget->mutex);
}

void cln_reservation_move(ClnReservation *from, ClnReservation *to, gsize bytes)
{
    move(from, to, bytes, FALSE);
}

void cln_reservation_hand_over(ClnReservation *from, ClnReservation *to, gsize bytes)
{
    move(from, to, bytes, TRUE);
}

/* Waits and stalls */

void cln_reservation_wait(ClnReservation *reservation, void (*wake)(gpointer data), gpointer data)
{
    reservation->wake = wake;
    reservation->link = (GList){data};
    if (!reservation->shard) {
        reservation->is_refused = TRUE;
        reservation->needed = 0;
        wake(data);
        return;
    }
    note_freed(reservation, excess(reservation->size, reservation->message));
    ClnBudget *budget = lock(reservation);
    take_out(budget, reservation);
    shrink_local(reservation, MIN(reservation->message, reservation->size));
    g_assert(reservation->needed > reservation->size);
    reservation->is_waiting = TRUE;
    reservation->ticket = budget->waits++;
    put_back(budget, reservation);
    if (reservation->needed - reservation->local > capacity_of(budget))
        end_wait(budget, reservation, 0);
    else if (!reservation->has_priority)
        g_queue_push_tail_link(queue_of(budget, reservation), &reservation->link);
    serve_and_unlock(budget);
}

void cln_reservation_set_stalled(ClnReservation *reservation, gboolean is_stalled)
{
    if (!is_global(reservation) || reservation->is_stalled == is_stalled)
        return;
    ClnBudget *budget = lock(reservation);
    take_out(budget, reservation);
    reservation->is_stalled = is_stalled;
    if (is_stalled) {
        set_priority(budget, reservation, FALSE);
        reservation->shared = 0;
    }
    put_back(budget, reservation);
    serve_and_unlock(budget);
}

/* Buffers */

/* If no more than half of the budget is in use, every buffer in it can be copied at once. */
static gboolean has_room_for_copies(const ClnReservation *reservation)
{
    if (!reservation || !reservation->shard)
        return TRUE;
    ClnBudget *budget = lock(reservation);
    gboolean has_room = budget->used <= free_bytes(budget);
    g_mutex_unlock(&budget->mutex);
    return has_room;
}

/* Like g_try_realloc, but gives the old pages back to the system as it copies them. */
static guint8 *move_in_steps(const ClnBuffer *buffer, gsize capacity)
{
    guint8 *data = g_try_malloc(capacity);
    if (!data)
        return NULL;
    gsize page = (gsize)sysconf(_SC_PAGESIZE), done = -(guintptr)buffer->data % page;
    memcpy(data, buffer->data, done);
    for (; done + MOVE_STEP <= buffer->len; done += MOVE_STEP) {
        memcpy(data + done, buffer->data + done, MOVE_STEP);
        madvise(buffer->data + done, MOVE_STEP, MADV_DONTNEED);
    }
    memcpy(data + done, buffer->data + done, buffer->len - done);
    g_free(buffer->data);
    return data;
}

gboolean cln_reservation_reallocate(ClnReservation *reservation, ClnBuffer *buffer, gsize capacity)
{
    guint8 *data = buffer->len <= MOVE_STEP || has_room_for_copies(reservation)
                       ? g_try_realloc(buffer->data, capacity)
                       : move_in_steps(buffer, capacity);
    if (!data) {
        if (reservation)
            reservation->needed = G_MAXSIZE / 2;
        return FALSE;
    }
    if (buffer->len > MAX_SMALL && reservation && reservation->shard)
        note_freed(reservation, buffer->len);
    *buffer = (ClnBuffer){data, buffer->len, capacity};
    return TRUE;
}

gboolean cln_reservation_grow_buffer(ClnReservation *reservation, ClnBuffer *buffer, gsize extra,
                                     GError **error)
{
    /* A large buffer grows by a quarter, or by less near the limit. Doubling would waste much. */
    gsize old = buffer->capacity, needed = buffer->len + extra + 1;
    gsize capacity = MAX(needed + 256, old + MAX(old / 4, MIN(3 * old, 48 * KB)));
    if (reservation && !try_extend(reservation, capacity - old))
        capacity = needed + old / 64;
    return cln_reservation_grow(reservation, capacity - old, error) &&
           (cln_reservation_reallocate(reservation, buffer, capacity) || fail_for_memory(error));
}
