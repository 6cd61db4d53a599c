/* notice.h: warnings that clients can cause, and so must not be able to fill the log with.
 * Threads: any. */
#pragma once

#include <glib.h>

/* One kind of warning. All zeros is a new one. */
typedef struct {
    GMutex mutex;
    gint64 since;
    guint64 count; /* since then */
    guint64 left_out;
} ClnNotice;

/* Logs a few of a kind each second. The next that is logged says how many were not. */
void cln_notice(ClnNotice *kind, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same, where the place in the source is the kind. */
#define CLN_NOTICE(...)                                                                            \
    G_STMT_START                                                                                   \
    {                                                                                              \
        static ClnNotice kind_;                                                                    \
        cln_notice(&kind_, __VA_ARGS__);                                                           \
    }                                                                                              \
    G_STMT_END
