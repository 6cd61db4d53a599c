/* Seeded tests of the store. The first line of output gives the seed:
 *
 *   tests/store/store --seed SEED -p /store/wide/super --verbose   repeats one, listing its steps
 *   tests/store/store -m thorough                                  ten times the rounds
 */
#include "world.h"

guint effort(void)
{
    const char *asked = g_getenv("TEST_EFFORT");
    if (asked)
        return (guint)g_ascii_strtoull(asked, NULL, 10);
    return g_test_thorough() ? 10 : 1;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_history_tests();
    add_lifetime_tests();
    add_late_tests();
    add_concurrent_tests();
    add_ledger_tests();
    return g_test_run();
}
