/* Seeded tests of the store. TEST_SEED chooses the seed, which is 1 by default, and TEST_EFFORT
 * multiplies the number of rounds. This runs one test, and lists its steps:
 *
 *   TEST_SEED=7 tests/store/embedded/store -p /store/wide/super --verbose
 */
#include "base/files.h"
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

static _Atomic(const char *) tolerated;

static void forget_tolerated(gpointer data G_GNUC_UNUSED)
{
    tolerated = NULL;
}

void tolerate_warning(const char *text)
{
    tolerated = text;
    g_test_queue_destroy(forget_tolerated, NULL);
}

/* The tests get a scrub's findings from the scrub itself. Any other warning fails them. */
static void take_log_line(const char *domain G_GNUC_UNUSED, GLogLevelFlags level,
                          const char *message, gpointer data G_GNUC_UNUSED)
{
    const char *text = tolerated;
    if ((level & G_LOG_LEVEL_WARNING) && !g_str_has_prefix(message, "scrub: ") &&
        !(text && strstr(message, text)))
        g_assert_cmpstr(message, ==, NULL);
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
    cln_files_raise_limit();
    g_log_set_always_fatal(G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL);
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_WARNING | G_LOG_LEVEL_MESSAGE, take_log_line, NULL);

    add_history_tests();
    add_fault_tests();
    add_flush_tests();
    add_scrub_tests();
    add_lifetime_tests();
    add_cost_tests();
    add_jump_tests();
    add_late_tests();
    add_concurrent_tests();
    add_ledger_tests();
    add_backup_tests();
    add_soak_test();
    return g_test_run();
}
