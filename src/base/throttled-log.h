/* throttled-log.h: rate-limited logging, for warnings that a client can cause. Without the limit,
 * one client could fill the log.
 * Threads: any. */
#pragma once

#include <glib.h>

/* The rate limit for one kind of warning. A zeroed one is ready for use. */
typedef struct {
    GMutex mutex;
    gint64 window_start;
    guint64 count; /* of warnings in this one-second window */
    guint64 suppressed;
} ClnLogThrottle;

/* Logs a warning, unless @throttle has already logged ten in this second. The next one that is
 * logged says how many were suppressed. */
void cln_warn_throttled(ClnLogThrottle *throttle, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Like cln_warn_throttled, with a throttle of its own for each call site. */
#define CLN_WARN_THROTTLED(...)                                                                    \
    G_STMT_START                                                                                   \
    {                                                                                              \
        static ClnLogThrottle throttle_;                                                           \
        cln_warn_throttled(&throttle_, __VA_ARGS__);                                               \
    }                                                                                              \
    G_STMT_END
