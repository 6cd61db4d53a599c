/* The CPU of a server that forks. */
#include "tools/bench/process.h"

#include <sys/wait.h>
#include <unistd.h>

#define CHILD_CPU (CLN_BENCH_SECOND / 10)

/* Its own CPU is read first, so the result can only be too high, and by very little. */
static guint64 cpu_of_children(void)
{
    guint64 own, all;
    g_assert_true(cln_bench_process_cpu(getpid(), &own, NULL));
    g_assert_true(cln_bench_process_cpu_with_children(getpid(), &all, NULL));
    return all - own;
}

static void test_a_child_counts_while_it_runs_and_after_it_ends(void)
{
    GPid child = fork();
    g_assert_cmpint(child, >=, 0);
    if (!child) {
        for (guint64 used = 0; used < CHILD_CPU;)
            cln_bench_process_cpu(getpid(), &used, NULL);
        (void)raise(SIGSTOP);
        _exit(0);
    }
    g_assert_cmpint(waitpid(child, NULL, WUNTRACED), ==, child);
    guint64 running = cpu_of_children();
    cln_bench_process_end(&child);
    g_assert_cmpuint(running, >=, CHILD_CPU);
    /* The kernel rounds user and system time down to a tick each. */
    guint64 tick = CLN_BENCH_SECOND / (guint64)sysconf(_SC_CLK_TCK);
    g_assert_cmpuint(cpu_of_children(), >=, CHILD_CPU - 2 * tick);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/process/children", test_a_child_counts_while_it_runs_and_after_it_ends);
    return g_test_run();
}
