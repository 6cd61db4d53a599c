/* Seeded tests of the store. TEST_SEED chooses the seed, which is 1 by default:
 *
 *   TEST_SEED=7 tests/store/store -p /store/wide/super --verbose   runs one test, listing its steps
 *   TEST_EFFORT=10 tests/store/store                               runs ten times the rounds
 */
#include <sys/resource.h>

#include "world.h"

guint64 number_from_environment(const char *name, guint64 otherwise)
{
    const char *text = g_getenv(name);
    return text ? g_ascii_strtoull(text, NULL, 10) : otherwise;
}

guint effort(void)
{
    return (guint)number_from_environment("TEST_EFFORT", 1);
}

guint64 test_seed(void)
{
    return number_from_environment("TEST_SEED", 1);
}

/* RocksDB keeps every file open, and these tests make thousands. */
static void allow_many_files(void)
{
    struct rlimit limit;
    g_assert_no_errno(getrlimit(RLIMIT_NOFILE, &limit));
    limit.rlim_cur = limit.rlim_max;
    g_assert_no_errno(setrlimit(RLIMIT_NOFILE, &limit));
}

int main(int argc, char **argv)
{
    /* GLib takes its seed only from the command line. */
    g_autofree char *seed = g_strdup_printf("--seed=R02S%032" G_GINT64_MODIFIER "x", test_seed());
    g_autofree char **arguments = g_new0(char *, argc + 2);
    memcpy(arguments, argv, (gsize)argc * sizeof *argv);
    arguments[argc++] = seed;
    argv = arguments;
    g_test_init(&argc, &argv, NULL);
    g_test_message("TEST_SEED=%" G_GUINT64_FORMAT, test_seed());
    allow_many_files();

    add_history_tests();
    add_fault_tests();
    add_lifetime_tests();
    add_late_tests();
    add_concurrent_tests();
    add_ledger_tests();
    add_soak_test();
    return g_test_run();
}
