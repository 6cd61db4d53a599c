/* disk.h: the disk under a test's store, whose reads can be made to fail. */
#pragma once

#include <glib.h>

/* Syncs are skipped unless this asks for them. They are slow, and only a test that empties the
 * system's cache can tell, because the system keeps what is not yet written. */
void disk_set_syncing(gboolean is_syncing);

/* A write to the commit log fails with ENOSPC if it would go beyond @size bytes in its file. 0
 * lifts the limit. */
void disk_limit_log(gsize size);

typedef enum {
    FAULTS_NONE,
    FAULTS_HERE,      /* in the calling thread's reads */
    FAULTS_ELSEWHERE, /* in those of all other threads */
    FAULTS_ANYWHERE,
} FaultScope;

/* Repeats an operation so that its first read of a file fails, then its second, and so on, until an
 * attempt ends before the read that was to fail:
 *
 *     for (Attempts attempts = {FAULTS_HERE}; attempts_next(&attempts);) {
 *         operate(&error);
 *         if (attempts_succeeded(&attempts, error))
 *             check_the_result();
 *     }
 *
 * A read fails with EIO or, with @flips_bits, returns one wrong bit. After the first few dozen
 * reads, the attempts take growing strides. */
typedef struct {
    FaultScope scope;
    gboolean flips_bits;
    guint reads_before; /* that succeed in the next attempt */

    /* Private. */
    gboolean is_over;
} Attempts;

gboolean attempts_next(Attempts *attempts);

/* Ends an attempt, and returns whether a read has failed in it. */
gboolean attempts_end(Attempts *attempts);

/* The same, but returns whether @error is NULL. Fails the test unless a failed read explains it. */
gboolean attempts_succeeded(Attempts *attempts, const GError *error);

/* How many reads have been made to fail so far. */
guint disk_count_faults(void);

/* Whether the attempt's fault can cause @error. A read that fails is never reported as damage. */
gboolean attempts_explain(const Attempts *attempts, const GError *error);
