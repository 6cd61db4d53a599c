/* expiry.h: records the run of expired pages that a read has reported; see rows/expired-runs.h.
 * Threads: the editor's. */
#pragma once

#include "store/embedded/rows/editor.h"

/* Extends the run that starts at @from by a bounded number of pages. Returns TRUE once it has
 * reached a page with a live cell, or the row's last page. */
gboolean cln_expiry_extend_run(ClnRowEditor *editor, ClnBytes from);
