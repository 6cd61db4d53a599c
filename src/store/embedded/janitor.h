/* janitor.h: the thread that finishes large deletes, builds indexes, and frees the space of what
 * was dropped. Each chore is a record, committed with its cause, so it survives a kill. */
#pragma once

#include "store/embedded/state.h"

typedef struct ClnJanitor ClnJanitor;

ClnJanitor *cln_janitor_start(ClnEmbedded *store);
void cln_janitor_stop(ClnJanitor *janitor);

/* Says that there is a new chore. */
void cln_janitor_wake(ClnJanitor *janitor);

/* Asks for the keys that begin with @prefix to be compacted. Such wishes are not stored, and are
 * dropped while they take more than their share of the time. */
void cln_janitor_tidy(ClnJanitor *janitor, ClnBytes prefix);

/* Does the chores on the caller's thread, until none is left that can be done. */
gboolean cln_janitor_finish(ClnJanitor *janitor, GError **error);
