/* monitor.h: a thread that samples a service every few seconds. That turns its counts of calls into
 * current rates, and gives the history that the status page plots.
 * Ownership: it borrows the service until it is stopped. Threads: any. */
#pragma once

#include "service/service.h"

enum {
    CLN_SAMPLE_SECONDS = 5,
    CLN_HISTORY_SAMPLES = 60 * 60 / CLN_SAMPLE_SECONDS,
};

typedef struct ClnMonitor ClnMonitor;

ClnMonitor *cln_monitor_start(ClnService *service);
void cln_monitor_stop(ClnMonitor *monitor);

ClnService *cln_monitor_service(const ClnMonitor *monitor);

/* When it was started, in Unix microseconds. */
gint64 cln_monitor_start_time(const ClnMonitor *monitor);

/* The calls of the last 5 to 10 seconds. Times are in seconds, and are NAN if there was no call.
 * The percentile is interpolated within its bucket of the histogram. */
typedef struct {
    double calls_per_second, errors_per_second;
    double mean, p99;
} ClnCallRate;

typedef struct ClnCallRates ClnCallRates;

ClnCallRates *cln_monitor_rates(ClnMonitor *monitor);
void cln_call_rates_free(ClnCallRates *rates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnCallRates, cln_call_rates_free)

/* For the calls on only @family, or for all if that is NULL. */
ClnCallRate cln_call_rate_of(const ClnCallRates *rates, const ClnFamily *family);

typedef enum {
    CLN_SERIES_CALLS,
    CLN_SERIES_P99,
    CLN_SERIES_ERRORS,
    CLN_SERIES_CONNECTIONS,
    CLN_SERIES_DISK,
    CLN_SERIES_BACKUP_LAG,
    CLN_SERIES,
} ClnSeries;

/* A value is NAN where there is none. */
typedef struct {
    double of[CLN_SERIES];
} ClnSample;

/* Returns an array of ClnSample, the oldest first, which the caller frees. */
GArray *cln_monitor_history(ClnMonitor *monitor);
