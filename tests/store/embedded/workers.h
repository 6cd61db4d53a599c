/* workers.h: threads that use a store at once, while its schema changes and its files are
 * rewritten. The seed fixes the work, but not how the threads interleave. */
#pragma once

#include "fixture.h"

enum {
    THREADS = 4,
};

typedef struct {
    ClnStore *store;
    gint number;
    gpointer job;
    ClnSchema *schema;
} Worker;

typedef void (*Work)(Worker *worker);

/* Runs @work on every thread, and disturbs the store until they end. That includes adding and
 * dropping the index on @column of the family @indexed, unless that is NULL. */
void run_workers(Fixture *fixture, Work work, gpointer job, const char *indexed, ClnBytes column);

const ClnSchema *fresh_schema(Worker *worker);
