/* options.h: the settings of a continuous backup. */
#pragma once

#include <glib.h>

typedef struct {
    const char *dir; /* NULL for no backup */
    guint retention_seconds;
} ClnBackupOptions;
