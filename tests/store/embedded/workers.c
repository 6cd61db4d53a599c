#include "workers.h"

#include "pool.h"

#define BYSTANDER "Bystander"

typedef struct {
    Worker worker;
    Work work;
    gint *running;
    GThread *thread;
} Thread;

static gpointer run_thread(gpointer data)
{
    Thread *thread = data;
    thread->work(&thread->worker);
    g_clear_pointer(&thread->worker.schema, cln_schema_unref);
    g_atomic_int_add(thread->running, -1);
    return NULL;
}

void run_workers(Fixture *fixture, Work work, gpointer job, const char *indexed, ClnBytes column)
{
    Thread threads[THREADS];
    gint running = THREADS;
    for (gint i = 0; i < THREADS; i++) {
        threads[i] = (Thread){{fixture->store, i, job}, work, &running};
        threads[i].thread = g_thread_new("worker", run_thread, &threads[i]);
    }
    while (g_atomic_int_get(&running)) {
        g_usleep(random_below(20000));
        if (one_in(8))
            fixture_check_sound(fixture);
        else if (one_in(2))
            fixture_disrupt(fixture, random_below(DISRUPT_RESTART));
        else if (indexed && !one_in(3))
            fixture_toggle_index(fixture, indexed, column);
        else if (family_in(fixture->schema, BYSTANDER))
            fixture_drop_family(fixture, BYSTANDER);
        else
            fixture_put_family(fixture, family_new(BYSTANDER));
    }
    for (gint i = 0; i < THREADS; i++)
        g_thread_join(threads[i].thread);
}

const ClnSchema *fresh_schema(Worker *worker)
{
    cln_store_refresh_schema(worker->store, &worker->schema);
    return worker->schema;
}
