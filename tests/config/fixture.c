#include "fixture.h"

#include <glib/gstdio.h>
#include <stdlib.h>

char *scratch_dir;

void write_scratch_file(ClnBytes contents)
{
    g_assert_true(g_file_set_contents_full(SCRATCH_FILE, (const char *)contents.data,
                                           (gssize)contents.len, G_FILE_SET_CONTENTS_NONE, 0600,
                                           NULL));
}

ClnConfig *try_load(ClnBytes contents, GError **error)
{
    write_scratch_file(contents);
    ClnConfig *config = cln_config_load(SCRATCH_FILE, error);
    g_assert_no_errno(g_unlink(SCRATCH_FILE));
    return config;
}

ClnConfig *load(const char *xml)
{
    g_autoptr(GError) error = NULL;
    ClnConfig *config = try_load(cln_bytes_of(xml), &error);
    g_assert_no_error(error);
    return config;
}

void assert_refused(const char *xml, const char *message)
{
    g_autoptr(GError) error = NULL;
    if (try_load(cln_bytes_of(xml), &error))
        g_error("accepted: %s", xml);
    assert_holds(error->message, message);
}

void assert_warns(const char *xml, const char *message)
{
    g_autoptr(ClnConfig) config = load(xml);
    if (config->warnings->len != 1)
        g_error("%u warnings for: %s", config->warnings->len, xml);
    assert_holds(config->warnings->pdata[0], message);
}

const ClnFamily *family_of(const ClnConfig *config, const char *keyspace, const char *name)
{
    const ClnKeyspace *found = cln_schema_find(config->schema, cln_bytes_of(keyspace), NULL);
    g_assert_nonnull(found);
    const ClnFamily *family = cln_keyspace_find(found, cln_bytes_of(name), NULL);
    g_assert_nonnull(family);
    return family;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_file_tests();
    add_settings_tests();
    add_schema_tests();
    add_memory_cap_tests();
    add_name_tests();
    add_check_tests();
    add_cluster_tests();
    add_column_tests();
    add_user_tests();

    g_autofree char *made = g_dir_make_tmp("colonnade-config-XXXXXX", NULL);
    scratch_dir = realpath(made, NULL);
    g_assert_no_errno(g_chdir(scratch_dir));
    int status = g_test_run();
    /* This fails if loading or checking ever wrote anything. */
    g_assert_no_errno(g_rmdir(scratch_dir));
    return status;
}
