/* private.h: a scrub in progress, for the files that do its checks. Threads: one. */
#pragma once

#include "store/embedded/format/row-header.h"
#include "store/embedded/scrub/run.h"

#define CLN_LOST_AND_FOUND "lost-and-found.jsonl"

typedef struct {
    ClnEmbedded *store;
    const ClnScrubRequest *request;
    GCancellable *cancellable;
    gboolean is_stopped;

    const ClnPartitioner *partitioner;
    const ClnFamily *family; /* that is being read */
    char *stage;             /* what is being read, for the progress lines */
    gint64 reported_at;      /* in monotonic time */
    guint64 bytes;           /* read in this stage */

    guint64 rows, cells;
    guint64 findings;     /* lines that name something wrong */
    guint64 unrepairable; /* of those */
    guint64 warnings;     /* lines that name something which may be right */
    guint64 lost_cells;
} ClnScrub;

/* scrub-report.c */

void cln_scrub_begin_stage(ClnScrub *scrub, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Counts @bytes as read. Returns FALSE, with @error set, once the scrub is to stop. */
gboolean cln_scrub_advance(ClnScrub *scrub, gsize bytes, GError **error);

/* Reports @problem, which was or could be repaired. The row is that of @row_id unless that is
 * absent, in the family at hand. */
void cln_scrub_report(ClnScrub *scrub, ClnBytes row_id, const char *problem);

/* The same for records that cannot be read or repaired. Frees @error, which may be NULL, and
 * returns whether it was. */
gboolean cln_scrub_check(ClnScrub *scrub, ClnBytes row_id, GError *error);

/* Reports something that only the user can judge. It does not fail the scrub. */
void cln_scrub_warn(ClnScrub *scrub, ClnBytes row_id, const char *warning);

void cln_scrub_note(ClnScrub *scrub, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Reports the totals, and gives the verdict. */
gboolean cln_scrub_conclude(ClnScrub *scrub, GError **error);

/* A second look at one row, under its lock. */
typedef struct {
    ClnLockSet locks;
    ClnTxn txn;
    ClnRow row; /* in the current schema */
} ClnRepair;

/* Returns FALSE where the family at hand has been dropped. */
gboolean cln_repair_begin(ClnRepair *repair, const ClnScrub *scrub, ClnBytes row_id);
/* Commits, if the scrub repairs. Reports a failure, and returns whether there was none. */
gboolean cln_repair_finish(ClnRepair *repair, ClnScrub *scrub);
void cln_repair_clear(ClnRepair *repair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRepair, cln_repair_clear)

/* The checks of the family at hand. Each reads through @snapshot, and leaves a failure there. */

/* scrub-rows.c: checks the row whose header is @record. Returns its chain, or 0. */
guint64 cln_scrub_row(ClnScrub *scrub, ClnTxn *snapshot, ClnRecord record);

/* scrub-orphans.c: the set of the chains that rows refer to, and the check of all other pages. */
GHashTable *cln_page_group_set_new(void);
/* Returns FALSE where @page_group was in @set already. */
gboolean cln_page_group_set_add(GHashTable *set, guint64 page_group);
void cln_scrub_orphans(ClnScrub *scrub, ClnTxn *snapshot, GHashTable *page_groups);

/* scrub-indexes.c */
void cln_scrub_indexes(ClnScrub *scrub, ClnTxn *snapshot);
