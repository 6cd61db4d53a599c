/* When a warm-up counts as steady. */
#include "tools/bench/warm-up.h"

/* Returns the number of the first pass, from 1, after which the figures are steady, or 0. */
static guint first_steady(const double (*passes)[2], guint count)
{
    ClnBenchWarmUp warm_up = {0};
    for (guint i = 0; i < count; i++) {
        if (cln_bench_warm_up_add(&warm_up, passes[i][0], passes[i][1]))
            return i + 1;
    }
    return 0;
}

static void test_it_takes_three_close_passes_in_a_row(void)
{
    const double passes[][2] = {{100, 9}, {100, 9}, {50, 9}, {100, 9}, {110, 9}, {105, 9}};
    g_assert_cmpuint(first_steady(passes, G_N_ELEMENTS(passes)), ==, 6);
}

static void test_a_rate_that_climbs_in_small_steps_is_not_steady(void)
{
    const double passes[][2] = {{100, 9}, {106, 9}, {112, 9}, {119, 9}, {126, 9}};
    g_assert_cmpuint(first_steady(passes, G_N_ELEMENTS(passes)), ==, 0);
}

static void test_cpu_counts_where_it_is_known(void)
{
    const double known[][2] = {{100, 30}, {100, 20}, {100, 19}, {100, 20}};
    const double unknown[][2] = {{100, 0}, {100, 0}, {100, 0}};
    g_assert_cmpuint(first_steady(known, G_N_ELEMENTS(known)), ==, 4);
    g_assert_cmpuint(first_steady(unknown, G_N_ELEMENTS(unknown)), ==, 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/warm-up/three-passes", test_it_takes_three_close_passes_in_a_row);
    g_test_add_func("/warm-up/climbing", test_a_rate_that_climbs_in_small_steps_is_not_steady);
    g_test_add_func("/warm-up/cpu", test_cpu_counts_where_it_is_known);
    return g_test_run();
}
