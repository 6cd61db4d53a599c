#include "tools/migrate/counters.h"

#include "protocol/thrift/wire.h"

/* What has been sent for one counter. */
typedef struct {
    guint count;
    guint64 amount; /* of the first add. A later one repeats it, or takes it back */
} Attempts;

void cln_counter_guard_clear(ClnCounterGuard *guard)
{
    g_clear_pointer(&guard->attempts, g_array_unref);
}

static gint64 sum_of(const ClnDatum *counter)
{
    return cln_value_i64(counter->value.data);
}

/* Whether the adds so far explain that the target has @excess too much: none was applied, or some
 * were applied late. */
static gboolean follows_from(const ClnCounterGuard *guard, const Attempts *attempts, guint64 excess)
{
    for (guint late = 1; late < attempts->count && late <= guard->timeouts; late++) {
        if (excess == late * attempts->amount)
            return TRUE;
    }
    return attempts->count && excess == -attempts->amount;
}

static gboolean is_as_left(const ClnLedgerEntry *entry, const ClnDatum *theirs)
{
    if (!theirs->name.data)
        return !entry->is_known || entry->may_be_absent;
    return entry->is_known && (sum_of(theirs) == entry->after ||
                               (sum_of(theirs) == entry->before && !entry->may_be_absent));
}

static void refuse(ClnSheaf *sheaf, ClnDatum *ours, const ClnDatum *theirs,
                   const ClnLedgerEntry *entry)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (theirs->name.data)
        g_string_printf(text, "the counter is %" G_GINT64_FORMAT " on the target", sum_of(theirs));
    else
        g_string_assign(text, "the counter was removed on the target");
    if (entry->is_known)
        g_string_append_printf(text, ", where a copy had left %" G_GINT64_FORMAT, entry->after);
    cln_sheaf_fault(sheaf, ours, "%s; --overwrite-counters sets it to %" G_GINT64_FORMAT, text->str,
                    sum_of(ours));
}

gboolean cln_counter_guard_check(ClnCounterGuard *guard, guint first, const ClnSheaf *present,
                                 GError **error)
{
    ClnSheaf *sheaf = guard->sheaf;
    if (!guard->attempts)
        guard->attempts =
            g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Attempts)), sheaf->data->len);
    for (guint i = 0; i < present->data->len; i++) {
        ClnDatum *ours = cln_sheaf_at(sheaf, first + i);
        const ClnDatum *theirs = cln_sheaf_at(present, i);
        Attempts *attempts = &g_array_index(guard->attempts, Attempts, first + i);
        guint64 excess = (guint64)sum_of(theirs) - (guint64)sum_of(ours);
        if (ours->is_left_out || (theirs->name.data && !excess))
            continue;
        ClnLedgerEntry entry = guard->ledger ? cln_ledger_get(guard->ledger, sheaf->family, ours)
                                             : (ClnLedgerEntry){0};
        if (!guard->overwrites && !is_as_left(&entry, theirs) &&
            !follows_from(guard, attempts, excess)) {
            refuse(sheaf, ours, theirs, &entry);
            continue;
        }
        if (!attempts->count++)
            attempts->amount = -excess;
        entry = (ClnLedgerEntry){TRUE, !theirs->name.data, sum_of(theirs), sum_of(ours)};
        if (guard->ledger && !cln_ledger_put(guard->ledger, sheaf->family, ours, entry, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_counter_guard_commit(ClnCounterGuard *guard, GError **error)
{
    const ClnSheaf *sheaf = guard->sheaf;
    for (guint i = 0; guard->ledger && i < sheaf->data->len; i++) {
        const ClnDatum *ours = cln_sheaf_at(sheaf, i);
        ClnLedgerEntry entry = {TRUE, FALSE, sum_of(ours), sum_of(ours)};
        if (!ours->is_left_out && !cln_ledger_put(guard->ledger, sheaf->family, ours, entry, error))
            return FALSE;
    }
    return TRUE;
}
