/* file.h: reads a file of the configuration whole. */
#pragma once

#include "base/buffer.h"

enum {
    CLN_LARGEST_CONFIG_MB = 4,
};

/* The error is a cause for the caller to put after the file's name: "could not read it (...)". */
gboolean cln_file_read(const char *path, ClnBuffer *out, GError **error);
