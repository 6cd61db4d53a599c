/* file.h: reads one of the configuration's files into memory, with a limit on its size.
 * Threads: any. */
#pragma once

#include "base/buffer.h"

enum {
    CLN_MAX_CONFIG_FILE_MB = 4,
};

/* The error's message does not name the file, so that the caller can: "could not read it (...)". */
gboolean cln_config_read_file(const char *path, ClnBuffer *out, GError **error);
