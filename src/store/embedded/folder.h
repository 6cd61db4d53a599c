/* folder.h: the store's own folders, held against other servers. */
#pragma once

#include <glib.h>

typedef struct ClnFolder {
    char *data;
    char *log; /* the same as @data unless the log is kept apart */
    /* Where a run that did not close left its log, if that is not @log. It has to be replayed. */
    char *former_log;
    int locks[2];
} ClnFolder;

/* Creates what is missing. @log_dir may be NULL. */
ClnFolder *cln_folder_claim(const char *data_dir, const char *log_dir, GError **error);
void cln_folder_release(ClnFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnFolder, cln_folder_release)

/* Records that the log holds writes which are nowhere else, or that it no longer does. */
gboolean cln_folder_open_log(const ClnFolder *folder, GError **error);
void cln_folder_close_log(const ClnFolder *folder);
