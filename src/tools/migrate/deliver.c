#include "tools/migrate/deliver.h"

#include "base/escape.h"
#include "model/family.h"
#include "tools/migrate/batch.h"
#include "tools/migrate/compare.h"
#include "tools/migrate/counters.h"
#include "tools/migrate/lookup.h"

enum {
    SETTLING_US = 2 * G_USEC_PER_SEC,
};

/* Halves a batch that fails, down to the column that is the cause. */
static gboolean send_all(ClnRemoteLink *link, ClnSheaf *sheaf, ClnCounterGuard *guard,
                         GError **error)
{
    const ClnShape *twin = sheaf->family->twin;
    guint failures = 0;
    for (guint at = 0, most = sheaf->data->len; at < sheaf->data->len;) {
        ClnDatum *first = cln_sheaf_at(sheaf, at);
        guint count = MIN(most, sheaf->data->len - at);
        g_autoptr(GError) cause = NULL;
        g_autoptr(ClnSheaf) present =
            twin->is_counter ? cln_lookup(link, twin, sheaf, at, count, error) : NULL;
        if (twin->is_counter && !(present && cln_counter_guard_check(guard, at, present, error)))
            return FALSE;
        if (cln_batch_send(link, twin, first, &count, present, &cause)) {
            at += count;
            most = MAX(most, 2 * count);
            failures = 0;
            continue;
        }
        most = MAX(count / 2, 1);
        if (cln_error_is(cause, CLN_ERROR_INVALID) &&
            (count > 1 || cln_sheaf_refuse(sheaf, first, cause)))
            continue;
        if (!cln_remote_back_off(link->remote, &failures, &cause)) {
            g_autofree char *place = cln_datum_describe(twin, first);
            g_prefix_error(&cause, "could not write %s: ", place);
            return cln_remote_pass_on(&cause, error);
        }
        if (twin->is_counter) {
            guard->timeouts++;
            g_usleep(SETTLING_US);
        }
    }
    return TRUE;
}

/* Returns what @target would change in @datum without a word, or NULL. */
static const char *find_loss(const ClnRemote *target, const ClnShape *family, const ClnDatum *datum,
                             gint64 now)
{
    if (datum->life && datum->expires - now > CLN_LONGEST_TTL)
        return "it expires in over 20 years, which no TTL can say";
    if (datum->life && !target->is_modern)
        return "it has a TTL, which the classic API cannot write";
    if (!target->is_modern && !cln_is_utf8(datum->key))
        return "its key is not UTF-8, as Cassandra's classic API needs";
    if (!datum->life && family->twin->default_ttl)
        return "it never expires, but would get the family's default TTL; set that to 0 on the "
               "target until the move is done";
    return NULL;
}

static void leave_out_unfit(const ClnRemote *target, ClnSheaf *sheaf)
{
    gint64 now = cln_now_in_seconds();
    for (guint i = 0; i < sheaf->data->len; i++) {
        ClnDatum *datum = cln_sheaf_at(sheaf, i);
        if (datum->life && datum->expires <= now) {
            datum->is_left_out = TRUE;
            sheaf->expired++;
            continue;
        }
        const char *loss = find_loss(target, sheaf->family, datum, now);
        if (loss)
            cln_sheaf_fault(sheaf, datum, "%s", loss);
    }
}

/* A server acknowledges a write that loses to a tombstone or to another cell, so only a read tells.
 */
static gboolean read_back(ClnRemoteLink *link, ClnSheaf *sheaf, GError **error)
{
    g_autoptr(ClnSheaf) found =
        cln_lookup(link, sheaf->family->twin, sheaf, 0, sheaf->data->len, error);
    gint64 now = cln_now_in_seconds();
    for (guint i = 0; found && i < sheaf->data->len; i++) {
        ClnDatum *ours = cln_sheaf_at(sheaf, i);
        const ClnDatum *theirs = cln_sheaf_at(found, i);
        if (ours->is_left_out || (!theirs->name.data && cln_compare_may_have_expired(ours, now)))
            continue;
        g_autofree char *difference =
            theirs->name.data ? cln_compare_columns(sheaf->family, ours, theirs) : NULL;
        if (!theirs->name.data)
            cln_sheaf_fault(sheaf, ours,
                            "a delete or an expired column on the target suppresses it");
        else if (theirs->timestamp > ours->timestamp)
            cln_sheaf_fault(sheaf, ours, "the target has a newer column: %s", difference);
        else if (difference)
            cln_sheaf_fault(sheaf, ours, "after the write, %s", difference);
    }
    return found != NULL;
}

gboolean cln_deliver(const ClnDelivery *delivery, ClnSheaf *sheaf, GError **error)
{
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(delivery->target);
    g_auto(ClnCounterGuard) guard = {sheaf, delivery->ledger, delivery->overwrites_counters};
    leave_out_unfit(delivery->target, sheaf);
    /* After a timeout, another round takes back an add that was applied late. */
    for (;;) {
        guint timeouts = guard.timeouts;
        if (!send_all(link, sheaf, &guard, error))
            return FALSE;
        if (guard.timeouts == timeouts)
            break;
        g_usleep(SETTLING_US);
    }
    return (!sheaf->family->is_counter || cln_counter_guard_commit(&guard, error)) &&
           read_back(link, sheaf, error);
}
