/* The default replication of a keyspace, on rings that are too large to start in a test. */
#include "model/replication.h"

#include "base/error.h"

static GTree *choose(const char *data_centers, GError **error)
{
    g_auto(GStrv) names = g_strsplit(data_centers, " ", -1);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (char **name = names; *name; name++)
        g_ptr_array_add(nodes, *name);
    return cln_replication_choose("K", nodes, error);
}

static void test_at_most_three(void)
{
    static const struct {
        const char *nodes, *option, *copies;
    } rings[] = {
        {"east", CLN_FACTOR_KEY, "1"},
        {"east east", "east", "2"},
        {"east east east", "east", "3"},
        {"east east east east east", "east", "3"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rings); i++) {
        g_autoptr(GTree) replication = choose(rings[i].nodes, NULL);
        gint32 factor = 0;
        g_assert_true(cln_replication_check("K", replication, &factor, NULL));
        g_assert_cmpstr(cln_properties_get(replication, rings[i].option), ==, rings[i].copies);
    }
}

static void test_several_data_centers(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(choose("east east west", &error));
    g_assert_error(error, CLN_ERROR, CLN_ERROR_INVALID);
    g_assert_nonnull(strstr(error->message, "in \"east\" and in \"west\""));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/replication/at-most-three", test_at_most_three);
    g_test_add_func("/replication/several-data-centers", test_several_data_centers);
    return g_test_run();
}
