/* effect.h: whether a write that the shell has stamped took effect.
 *
 * A server acknowledges a write that loses to a higher timestamp, such as one from a client whose
 * clock is fast. So the shell reads back what it wrote. A column that has been overwritten since is
 * no failure, but one that is stamped in the future is. Where the read itself fails, these print a
 * warning and succeed. */
#pragma once

#include "tools/shell/backend.h"

/* @items and @names are as the backend's write and remove had them, but @names is never NULL. */
gboolean cln_effect_check_set(ClnBackend *backend, const ClnPlace *place, const GArray *items,
                              GError **error);
gboolean cln_effect_check_del(ClnBackend *backend, const ClnPlace *place, const ClnChoice *names,
                              gint64 timestamp, GError **error);
