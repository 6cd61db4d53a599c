#include "config/file.h"

#include <errno.h>
#include <stdio.h>

#include "base/error.h"

gboolean cln_config_read_file(const char *path, ClnBuffer *out, GError **error)
{
    const gsize limit = (gsize)CLN_MAX_CONFIG_FILE_MB << 20;
    FILE *file = fopen(path, "rbe");
    /* Reads until the end, because a pipe or a device has no size. */
    while (file && out->len <= limit && !feof(file) && !ferror(file))
        out->len += fread(cln_buffer_reserve(out, BUFSIZ), 1, BUFSIZ, file);
    int failure = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (failure)
        return cln_fail(error, CLN_ERROR_SYSTEM, "could not read it (%s)", g_strerror(failure));
    return out->len <= limit ||
           cln_invalid(error, "it is larger than the limit of %d MB", CLN_MAX_CONFIG_FILE_MB);
}
