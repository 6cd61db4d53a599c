/* private.h: a scrub in progress, for the files of this folder. Threads: one. */
#pragma once

#include "store/embedded/format/row-header.h"
#include "store/embedded/scrub/run.h"

#define CLN_LOST_AND_FOUND "lost-and-found.jsonl"

typedef struct {
    ClnEmbedded *store;
    const ClnScrubRequest *request;
    GCancellable *cancellable;
    gboolean is_stopped;
    GError *failure; /* of the system, which stopped the scrub and says nothing about the data */

    const ClnPartitioner *partitioner;
    const ClnFamily *family; /* the current family, which is being checked */
    GHashTable *serials;     /* the page groups and large values that its rows refer to */
    char *stage;             /* what is being read, for the progress lines */
    gint64 reported_at;      /* in monotonic time */
    guint64 bytes;           /* read in this stage */

    guint64 rows, cells;
    guint64 findings;     /* lines that name something wrong */
    guint64 unrepairable; /* the findings that could not be repaired */
    guint64 warnings;     /* lines that name something which may be wrong */
    guint64 lost_cells;
} ClnScrub;

/* context.c */

/* The time at which the data is checked, in Unix seconds. */
gint64 cln_scrub_now(const ClnScrub *scrub);

void cln_scrub_begin_stage(ClnScrub *scrub, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Counts @bytes as read. Returns FALSE, with @error set, once the scrub is to stop. */
gboolean cln_scrub_advance(ClnScrub *scrub, gsize bytes, GError **error);

/* Reports @problem, which was repaired or, in a dry run, could be. It is in the current family, and
 * in the row @row_id unless that is absent. */
void cln_scrub_report(ClnScrub *scrub, ClnBytes row_id, const char *problem);

/* Returns TRUE if @error is NULL. Otherwise takes it over. Damage is reported as unrepairable, and
 * any other error stops the scrub. */
gboolean cln_scrub_check(ClnScrub *scrub, ClnBytes row_id, GError *error);

/* Reports something that only the user can judge. It does not fail the scrub. */
void cln_scrub_warn(ClnScrub *scrub, ClnBytes row_id, const char *warning);

void cln_scrub_note(ClnScrub *scrub, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Reports the totals, and returns the result of the whole scrub. */
gboolean cln_scrub_conclude(ClnScrub *scrub, GError **error);

/* A transaction that holds one row's lock, to check that row again and repair it. */
typedef struct {
    ClnLockSet locks;
    ClnTxn txn;
    ClnSchema *schema;
    ClnRow row; /* with the current definition of its family, which @schema holds */
} ClnRepair;

/* Returns FALSE if the current family has been dropped. */
gboolean cln_repair_begin(ClnRepair *repair, const ClnScrub *scrub, ClnBytes row_id);
/* Commits, unless this is a dry run, and unlocks. Reports any failure, and then returns FALSE. */
gboolean cln_repair_finish(ClnRepair *repair, ClnScrub *scrub);
void cln_repair_clear(ClnRepair *repair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRepair, cln_repair_clear)

/* serials.c. Adding returns FALSE if @serial was in @set already. */
GHashTable *cln_serial_set_new(void);
gboolean cln_serial_set_add(GHashTable *set, guint64 serial);
gboolean cln_serial_set_has(GHashTable *set, guint64 serial);

/* The checks of the current family. Each reads through @snapshot, and leaves any error there. */

/* rows.c: checks the row whose header is @record. Returns its page group, or 0. */
guint64 cln_scrub_row(ClnScrub *scrub, ClnTxn *snapshot, ClnRecord record);

/* orphans.c: checks the pages and large values that are not in @serials. */
void cln_scrub_orphans(ClnScrub *scrub, ClnTxn *snapshot);

/* indexes.c */
void cln_scrub_indexes(ClnScrub *scrub, ClnTxn *snapshot);
