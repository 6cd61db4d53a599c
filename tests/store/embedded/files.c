#include "files.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* Returns @top and all that is in it, each folder before its contents. */
static GPtrArray *list_tree(const char *top)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(top));
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GDir) dir = g_dir_open(paths->pdata[i], 0, NULL);
        for (const char *name; dir && (name = g_dir_read_name(dir));)
            g_ptr_array_add(paths, g_build_filename(paths->pdata[i], name, NULL));
    }
    return paths;
}

/* 0 for a file that has gone. */
static gint64 size_of(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) ? 0 : status.st_size;
}

gint64 files_size(const char *top)
{
    g_autoptr(GPtrArray) paths = list_tree(top);
    gint64 total = 0;
    for (guint i = 0; i < paths->len; i++)
        total += size_of(paths->pdata[i]);
    return total;
}

guint files_count(const char *top)
{
    g_autoptr(GPtrArray) paths = list_tree(top);
    return paths->len;
}

void files_remove(const char *top)
{
    g_autoptr(GPtrArray) paths = list_tree(top);
    for (guint i = paths->len; i--;)
        g_assert_no_errno(g_remove(paths->pdata[i]));
}

void files_drop_page_cache(const char *top)
{
    g_autoptr(GPtrArray) paths = list_tree(top);
    for (guint i = 0; i < paths->len; i++) {
        int fd = g_open(paths->pdata[i], O_RDONLY | O_CLOEXEC, 0);
        if (fd < 0)
            continue;
        g_assert_cmpint(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED), ==, 0);
        g_close(fd, NULL);
    }
}

/* RocksDB uses a table or a blob file only once it is whole, and never changes it then. So a link
 * is a copy. */
static gboolean is_table(const char *path)
{
    return g_str_has_suffix(path, ".sst") || g_str_has_suffix(path, ".blob");
}

static char *names_and_sizes(const char *top)
{
    g_autoptr(GPtrArray) paths = list_tree(top);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_string_append_printf(text, "%s %" G_GINT64_FORMAT "\n", path,
                               is_table(path) ? 0 : size_of(path));
    }
    return g_string_free(text, FALSE);
}

/* Returns FALSE where a file went before it could be read. */
static gboolean copy_tree(const char *from, const char *to)
{
    g_autoptr(GPtrArray) paths = list_tree(from);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *copy = g_strconcat(to, path + strlen(from), NULL), *bytes = NULL;
        g_autoptr(GError) error = NULL;
        gsize len;
        GStatBuf status;
        if (g_lstat(path, &status) != 0 || (is_table(path) && link(path, copy) != 0))
            return FALSE;
        if (is_table(path))
            continue;
        if (S_ISDIR(status.st_mode))
            g_assert_no_errno(g_mkdir(copy, 0700));
        else if (S_ISREG(status.st_mode) && g_file_get_contents(path, &bytes, &len, &error))
            g_file_set_contents_full(copy, bytes, (gssize)len, G_FILE_SET_CONTENTS_NONE, 0600,
                                     &error);
        if (g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
            return FALSE;
        g_assert_no_error(error);
    }
    return TRUE;
}

void files_copy(const char *from, const char *to)
{
    for (;;) {
        g_autofree char *before = names_and_sizes(from);
        gboolean is_whole = copy_tree(from, to);
        g_autofree char *after = names_and_sizes(from);
        if (is_whole && g_str_equal(before, after))
            return;
        files_remove(to);
    }
}
