/* Runs a target on the inputs in the file that has the program's name and ends in ".cases": one on
 * each line, with %XX for any byte. Each is also run cut short at every length. */
#include "target.h"

static void run(const guint8 *data, gsize len)
{
    /* A copy of its own size lets the sanitizers see a read past the end. */
    guint8 *copy = memcpy(g_malloc(MAX(len, 1)), data, len);
    g_assert_cmpint(LLVMFuzzerTestOneInput(copy, len), ==, 0);
    g_free(copy);
}

static void test_cases(gconstpointer program)
{
    g_autofree char *name = g_path_get_basename(program), *text = NULL;
    g_autofree char *file = g_strconcat(name, ".cases", NULL);
    g_assert_true(g_file_get_contents(g_test_get_filename(G_TEST_DIST, "tests/fuzz", file, NULL),
                                      &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), >, 1);
    for (char **line = lines; *line; line++) {
        g_autoptr(GBytes) input = g_uri_unescape_bytes(*line, -1, NULL, NULL);
        g_assert_nonnull(input);
        for (gsize len = 1; len <= g_bytes_get_size(input); len++)
            run(g_bytes_get_data(input, NULL), len);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL); /* bad input earns warnings */
    g_test_add_data_func("/cases", argv[0], test_cases);
    return g_test_run();
}
