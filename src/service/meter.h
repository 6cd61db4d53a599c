/* meter.h: how many calls each method has served on each family, how fast, and how many failed.
 * Threads: any. Each thread that records has all_stats of its own, so that none waits for another.
 */
#pragma once

#include "model/schema.h"

enum {
    CLN_METER_BOUNDS = 16,
};

/* The upper bounds of the latency buckets, in microseconds. */
extern const gint64 cln_meter_bounds[CLN_METER_BOUNDS];

typedef enum {
    CLN_CALL_SERVED,
    CLN_CALL_REFUSED, /* the caller's fault */
    CLN_CALL_FAILED,  /* the server's */
    CLN_CALL_OUTCOMES,
} ClnCallOutcome;

/* What tells all_stats apart. The last two are empty for a call that found no family, or several.
 */
typedef struct {
    const char *api, *method; /* static */
    const char *keyspace, *family;
} ClnCallKind;

typedef struct {
    ClnCallKind kind;
    guint64 outcomes[CLN_CALL_OUTCOMES];
    guint64 buckets[CLN_METER_BOUNDS]; /* a slower call is in none */
    guint64 microseconds;
} ClnCallStats;

typedef struct ClnMeter ClnMeter;

/* A meter has to outlive the threads that record in it. */
ClnMeter *cln_meter_new(void);
void cln_meter_free(ClnMeter *meter);

void cln_meter_record(ClnMeter *meter, const ClnCallKind *kind, ClnCallOutcome outcome,
                      gint64 microseconds);

/* Forgets the families that @schema no longer has. Returns the ClnCallStats of each other kind,
 * sorted, in an array that the caller frees. */
GPtrArray *cln_meter_read(ClnMeter *meter, const ClnSchema *schema);
