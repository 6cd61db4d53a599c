/* Percentiles, against those of the sorted values. */
#include "tools/bench/histogram.h"

static int compare(gconstpointer a, gconstpointer b)
{
    guint64 left = *(const guint64 *)a, right = *(const guint64 *)b;
    return (left > right) - (left < right);
}

static guint64 random_of_any_size(void)
{
    guint64 bits = (guint64)(guint32)g_test_rand_int() << 32 | (guint32)g_test_rand_int();
    return bits >> g_test_rand_int_range(0, 64);
}

static void test_quantiles_are_at_most_a_percent_high(void)
{
    for (guint round = 0; round < 50; round++) {
        g_autofree ClnHistogram *histogram = g_new0(ClnHistogram, 1);
        g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(guint64));
        for (int left = g_test_rand_int_range(1, 3000); left; left--) {
            guint64 value = random_of_any_size();
            cln_histogram_add(histogram, value);
            g_array_append_val(values, value);
        }
        g_array_sort(values, compare);
        guint place = 0;
        for (guint per_mille = 1; per_mille <= 1000; per_mille += 9) {
            while ((place + 1) * 1000 < values->len * per_mille)
                place++;
            guint64 exact = g_array_index(values, guint64, place);
            guint64 found = cln_histogram_quantile(histogram, per_mille);
            g_assert_cmpuint(found, >=, exact);
            g_assert_cmpuint(found - exact, <=, exact / 100);
        }
        g_assert_cmpuint(histogram->max, ==, g_array_index(values, guint64, values->len - 1));
    }
}

static void test_extremes(void)
{
    g_autofree ClnHistogram *histogram = g_new0(ClnHistogram, 1);
    g_assert_cmpuint(cln_histogram_quantile(histogram, 990), ==, 0);
    cln_histogram_add(histogram, 0);
    cln_histogram_add(histogram, G_MAXUINT64);
    g_assert_cmpuint(cln_histogram_quantile(histogram, 500), ==, 0);
    g_assert_cmpuint(cln_histogram_quantile(histogram, 501), ==, G_MAXUINT64);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/histogram/at-most-a-percent-high", test_quantiles_are_at_most_a_percent_high);
    g_test_add_func("/histogram/extremes", test_extremes);
    return g_test_run();
}
