#include "store/embedded/maintenance/expiry.h"

#include "store/embedded/rows/expired-runs.h"

enum {
    PAGES_PER_STEP = 512,
};

static gboolean has_live_cell(const ClnCellArray *page, gint64 now)
{
    for (guint i = 0; i < page->count; i++) {
        if (cln_raw_cell_is_live(&page->raw[i], now))
            return TRUE;
    }
    return FALSE;
}

/* Moves @end over dead pages, and over the runs that are recorded already. */
static gboolean find_end(ClnRowEditor *editor, ClnBuffer *end)
{
    ClnTxn *txn = editor->txn;
    g_auto(ClnExpiredRun) next = {0};
    gboolean has_next = cln_expired_run_find(txn, &editor->header, cln_buffer_bytes(end), &next);
    for (guint steps = 0; steps < PAGES_PER_STEP; steps++) {
        ClnBytes at = cln_buffer_bytes(end), last;
        if (has_next && !cln_precedes(at, next.paths.from)) {
            if (cln_precedes(at, next.paths.to))
                cln_buffer_set(end, next.paths.to);
            has_next = cln_expired_run_find(txn, &editor->header, cln_buffer_bytes(end), &next);
        } else if (has_live_cell(cln_row_editor_locate(editor, at, &last), txn->now) ||
                   !last.data) {
            return TRUE;
        } else {
            cln_successor(end, last);
        }
    }
    return FALSE;
}

gboolean cln_expiry_extend_run(ClnRowEditor *editor, ClnBytes from)
{
    g_auto(ClnBuffer) end = {0};
    cln_buffer_set(&end, from);
    gboolean is_done = find_end(editor, &end);
    if (cln_precedes(from, cln_buffer_bytes(&end))) {
        editor->header_changed |= !editor->header.has_expired_runs;
        cln_expired_runs_add(editor->txn, editor->row.family, &editor->header,
                             (ClnInterval){from, cln_buffer_bytes(&end)});
    }
    return is_done;
}
