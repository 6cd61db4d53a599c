/* read-back.h: checks that a write with the shell's own timestamp took effect.
 *
 * A server acknowledges a write even if it loses to a higher timestamp, such as one from a client
 * whose clock is fast. So the shell reads back what it wrote. The check fails if a column has a
 * timestamp in the future, but not if it has merely been overwritten since. If the read itself
 * fails, the check prints a warning and succeeds.
 *
 * Threads: one. */
#pragma once

#include "tools/shell/backend.h"

/* @items and @names are what was written or deleted. For a whole parent, @names is an open range.
 */
gboolean cln_shell_read_back_set(ClnShellBackend *backend, const ClnShellParent *parent,
                                 const GArray *items, GError **error);
gboolean cln_shell_read_back_del(ClnShellBackend *backend, const ClnShellParent *parent,
                                 const ClnShellSelection *names, gint64 timestamp, GError **error);
