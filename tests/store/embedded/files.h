/* files.h: what a test does to a store's folder, without reading the files in it. */
#pragma once

#include <glib.h>

gint64 files_size(const char *top);
guint files_count(const char *top);
void files_remove(const char *top);

/* Drops the files from the system's page cache, so that the next reads wait for the disk. */
void files_drop_page_cache(const char *top);

/* Makes @to what @from was at one moment, as a kill would leave it. Threads may be appending to
 * the files, adding some and removing others meanwhile. */
void files_copy(const char *from, const char *to);
