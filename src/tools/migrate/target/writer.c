#include "tools/migrate/target/writer.h"

#include "model/family.h"
#include "tools/migrate/remote/lookup.h"

enum {
    LATE_ADD_WAIT_US = 2 * G_USEC_PER_SEC,
};

/* The counter guard decides which counters may be set to the source's value. One may be set if the
 * target lacks it, or has only what this command or an earlier copy has added. */

/* The adds that have been sent for one counter. */
typedef struct {
    guint count;
    guint64 amount; /* of the first add; a later one repeats it or undoes it */
} CounterAttempts;

typedef struct {
    ClnMoveBatch *batch;
    ClnCounterFile *counter_file; /* NULL if nothing is known of earlier runs */
    gboolean overwrites;
    CounterAttempts *attempts; /* one for each counter of the batch */
    guint timeouts; /* adds that have failed so far, each of which may still be applied */
} CounterGuard;

static gint64 sum_of(const ClnMoveColumn *counter)
{
    return cln_value_i64(counter->value.data);
}

/* Whether this command's own adds explain why the target's counter is @excess above the source's.
 * Either none of them was applied, or some that timed out were applied as well as their retries. */
static gboolean is_explained_by_retries(const CounterGuard *guard, const CounterAttempts *attempts,
                                        guint64 excess)
{
    for (guint late = 1; late < attempts->count && late <= guard->timeouts; late++) {
        if (excess == late * attempts->amount)
            return TRUE;
    }
    return attempts->count && excess == -attempts->amount;
}

/* Whether the target's counter is as an earlier copy left it, or has never been written. */
static gboolean is_unchanged(const ClnCounterEntry *entry, const ClnMoveColumn *theirs)
{
    if (!theirs->name.data)
        return !entry->is_known || entry->may_be_absent;
    return entry->is_known && (sum_of(theirs) == entry->after ||
                               (sum_of(theirs) == entry->before && !entry->may_be_absent));
}

static void refuse(ClnMoveBatch *batch, ClnMoveColumn *ours, const ClnMoveColumn *theirs,
                   const ClnCounterEntry *entry)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (theirs->name.data)
        g_string_printf(text, "the counter is %" G_GINT64_FORMAT " on the target", sum_of(theirs));
    else
        g_string_assign(text, "the counter was removed on the target");
    if (entry->is_known)
        g_string_append_printf(text, ", where a copy had left %" G_GINT64_FORMAT, entry->after);
    cln_move_batch_report(batch, ours, "%s; --overwrite-counters sets it to %" G_GINT64_FORMAT,
                          text->str, sum_of(ours));
}

/* Call this before each attempt to write the counters from @first on. @existing holds their values
 * on the target. A counter that was changed there by someone else is a problem in the batch. */
static gboolean counter_guard_check(CounterGuard *guard, guint first, const ClnMoveBatch *existing,
                                    GError **error)
{
    ClnMoveBatch *batch = guard->batch;
    for (guint i = 0; i < existing->columns->len; i++) {
        ClnMoveColumn *ours = cln_move_batch_at(batch, first + i);
        const ClnMoveColumn *theirs = cln_move_batch_at(existing, i);
        CounterAttempts *attempts = &guard->attempts[first + i];
        guint64 excess = (guint64)sum_of(theirs) - (guint64)sum_of(ours);
        if (ours->is_left_out || (theirs->name.data && !excess))
            continue;
        ClnCounterEntry entry = guard->counter_file
                                    ? cln_counter_file_get(guard->counter_file, batch->family, ours)
                                    : (ClnCounterEntry){0};
        if (!guard->overwrites && !is_unchanged(&entry, theirs) &&
            !is_explained_by_retries(guard, attempts, excess)) {
            refuse(batch, ours, theirs, &entry);
            continue;
        }
        if (!attempts->count++)
            attempts->amount = -excess;
        entry = (ClnCounterEntry){TRUE, !theirs->name.data, sum_of(theirs), sum_of(ours)};
        if (guard->counter_file &&
            !cln_counter_file_put(guard->counter_file, batch->family, ours, entry, error))
            return FALSE;
    }
    return TRUE;
}

/* Records in the counter file that the adds are done. */
static gboolean counter_guard_commit(CounterGuard *guard, GError **error)
{
    const ClnMoveBatch *batch = guard->batch;
    for (guint i = 0; guard->counter_file && i < batch->columns->len; i++) {
        const ClnMoveColumn *ours = cln_move_batch_at(batch, i);
        ClnCounterEntry entry = {TRUE, FALSE, sum_of(ours), sum_of(ours)};
        if (!ours->is_left_out &&
            !cln_counter_file_put(guard->counter_file, batch->family, ours, entry, error))
            return FALSE;
    }
    return TRUE;
}

/* Writing a batch */

/* Sets the TTL of @out, or makes its value the amount to add to the counter @existing. @amount is
 * memory for that value. Returns FALSE if there is nothing to write. */
static gboolean prepare_column(const ClnMoveColumn *column, const ClnMoveColumn *existing,
                               gint64 now, guint8 amount[8], ClnColumn *out)
{
    *out = (ClnColumn){column->name, column->value, column->timestamp};
    if (existing) {
        guint64 difference = (guint64)sum_of(column) - (guint64)sum_of(existing);
        cln_put_be(amount, difference, 8);
        out->value = cln_bytes(amount, 8);
        return difference || !existing->name.data;
    }
    if (column->expiry && column->expires_at > now)
        out->ttl = (gint32)(column->expires_at - now);
    return out->ttl || !column->expiry;
}

/* Writes the *@count @columns, without retries. It skips those that are left out or have expired.
 * A call can name each row only once, so if a key comes up again after another, this stops there
 * and lowers *@count.
 *
 * For counters, @existing is what cln_lookup found on the server, and the difference from that is
 * added. Otherwise it is NULL. */
static gboolean send_columns(ClnRemoteConnection *connection, const ClnMoveFamily *family,
                             const ClnMoveColumn *columns, guint *count,
                             const ClnMoveBatch *existing, GError **error)
{
    ClnMutationMap *map = &connection->mutations;
    map->has_counters = family->is_counter;
    g_autoptr(GHashTable) keys = cln_bytes_table_new();
    const ClnMoveColumn *last = NULL;
    gint64 now = cln_now_in_seconds();
    for (guint i = 0; i < *count; i++) {
        const ClnMoveColumn *column = &columns[i];
        guint8 amount[8];
        ClnColumn write;
        if (column->is_left_out ||
            !prepare_column(column, existing ? cln_move_batch_at(existing, i) : NULL, now, amount,
                            &write))
            continue;
        gboolean is_new_row = !last || !cln_bytes_equal(last->key, column->key);
        if (is_new_row && !g_hash_table_add(keys, (gpointer)&column->key)) {
            *count = i;
            break;
        }
        if (is_new_row)
            cln_mutation_map_begin_row(map, column->key, family->name);
        if (column->super.data && (is_new_row || !cln_move_column_same_parent(last, column)))
            cln_mutation_map_begin_super(map, column->super);
        cln_mutation_map_add_column(map, &write);
        last = column;
    }
    if (!last)
        return TRUE;
    const ClnThriftRequest request = {CLN_METHOD_BATCH_MUTATE, family->keyspace,
                                      .encoded = cln_mutation_map_finish(map)};
    return cln_remote_try(connection, request, NULL, error);
}

/* Writes the batch in as few calls as possible. A call that fails is bisected until the column that
 * causes the failure is isolated. */
static gboolean send_all(ClnRemoteConnection *connection, ClnMoveBatch *batch, CounterGuard *guard,
                         GError **error)
{
    const ClnMoveFamily *counterpart = batch->family->counterpart;
    guint failures = 0;
    for (guint at = 0, limit = batch->columns->len; at < batch->columns->len;) {
        ClnMoveColumn *first = cln_move_batch_at(batch, at);
        guint count = MIN(limit, batch->columns->len - at);
        g_autoptr(GError) cause = NULL;
        g_autoptr(ClnMoveBatch) existing =
            counterpart->is_counter ? cln_lookup(connection, counterpart, batch, at, count, error)
                                    : NULL;
        if (counterpart->is_counter &&
            !(existing && counter_guard_check(guard, at, existing, error)))
            return FALSE;
        if (send_columns(connection, counterpart, first, &count, existing, &cause)) {
            at += count;
            limit = MAX(limit, 2 * count);
            failures = 0;
            continue;
        }
        limit = MAX(count / 2, 1);
        if (cln_error_is(cause, CLN_ERROR_INVALID) &&
            (count > 1 || cln_move_batch_refuse(batch, first, cause)))
            continue;
        if (!cln_remote_back_off(connection->remote, &failures, &cause)) {
            g_autofree char *path = cln_move_column_describe(counterpart, first);
            g_prefix_error(&cause, "could not write %s: ", path);
            return cln_remote_propagate(&cause, error);
        }
        if (counterpart->is_counter) {
            guard->timeouts++;
            g_usleep(LATE_ADD_WAIT_US);
        }
    }
    return TRUE;
}

/* Returns the reason why @target cannot store @column faithfully, or NULL if it can. */
static const char *find_unwritable_reason(const ClnRemote *target, const ClnMoveFamily *family,
                                          const ClnMoveColumn *column, gint64 now)
{
    if (column->expiry && column->expires_at - now > CLN_MAX_TTL)
        return "it expires in over 20 years, which no TTL can say";
    if (column->expiry && !target->is_v19)
        return "it has a TTL, which the classic API cannot write";
    if (!target->is_v19 && !cln_is_utf8(column->key))
        return "its key is not UTF-8, as Cassandra's classic API needs";
    if (!column->expiry && family->counterpart->default_ttl)
        return "it never expires, but would get the family's default TTL; set that to 0 on the "
               "target until the move is done";
    return NULL;
}

static void leave_out_unwritable(const ClnRemote *target, ClnMoveBatch *batch)
{
    gint64 now = cln_now_in_seconds();
    for (guint i = 0; i < batch->columns->len; i++) {
        ClnMoveColumn *column = cln_move_batch_at(batch, i);
        if (column->expiry && column->expires_at <= now) {
            column->is_left_out = TRUE;
            batch->expired++;
            continue;
        }
        const char *loss = find_unwritable_reason(target, batch->family, column, now);
        if (loss)
            cln_move_batch_report(batch, column, "%s", loss);
    }
}

/* A server acknowledges a write even if it loses to a tombstone or to a newer column. Only a read
 * shows whether it took effect. */
static gboolean read_back(ClnRemoteConnection *connection, ClnMoveBatch *batch, GError **error)
{
    g_autoptr(ClnMoveBatch) found =
        cln_lookup(connection, batch->family->counterpart, batch, 0, batch->columns->len, error);
    gint64 now = cln_now_in_seconds();
    for (guint i = 0; found && i < batch->columns->len; i++) {
        ClnMoveColumn *ours = cln_move_batch_at(batch, i);
        const ClnMoveColumn *theirs = cln_move_batch_at(found, i);
        if (ours->is_left_out ||
            (!theirs->name.data && cln_move_column_may_have_expired(ours, now)))
            continue;
        g_autofree char *difference =
            theirs->name.data ? cln_move_column_compare(batch->family, ours, theirs) : NULL;
        if (!theirs->name.data)
            cln_move_batch_report(batch, ours,
                                  "a delete or an expired column on the target suppresses it");
        else if (theirs->timestamp > ours->timestamp)
            cln_move_batch_report(batch, ours, "the target has a newer column: %s", difference);
        else if (difference)
            cln_move_batch_report(batch, ours, "after the write, %s", difference);
    }
    return found != NULL;
}

gboolean cln_move_write(const ClnMoveWriter *writer, ClnMoveBatch *batch, GError **error)
{
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(writer->target);
    g_autofree CounterAttempts *attempts = g_new0(CounterAttempts, batch->columns->len);
    CounterGuard guard = {batch, writer->counter_file, writer->overwrites_counters, attempts};
    leave_out_unwritable(writer->target, batch);
    /* An add that timed out may be applied late. So after a timeout, wait and go over the batch
     * again, which subtracts any excess. */
    for (;;) {
        guint timeouts = guard.timeouts;
        if (!send_all(connection, batch, &guard, error))
            return FALSE;
        if (guard.timeouts == timeouts)
            break;
        g_usleep(LATE_ADD_WAIT_US);
    }
    return (!batch->family->is_counter || counter_guard_commit(&guard, error)) &&
           /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
           read_back(connection, batch, error);
}
