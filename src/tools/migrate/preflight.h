/* preflight.h: the checks that a command makes before its first write, and the plan that it then
 * prints. Each refusal says how to resolve it. Threads: only the main thread. */
#pragma once

#include "tools/migrate/move.h"

/* Refuses a name in the filter that matches nothing in @source. @owner is the server or file that
 * @source came from, for the message. An excluded family may instead be in @target, which may be
 * NULL. */
gboolean cln_preflight_names(const ClnMoveFilter *filter, const ClnMoveSchema *source,
                             const char *owner, const ClnMoveSchema *target, GError **error);

/* Refuses a login that may not list or read everything that is chosen. @schema is the schema that
 * the login sees. */
gboolean cln_preflight_access(ClnRemote *remote, const ClnMoveFilter *filter,
                              const ClnMoveSchema *schema, GError **error);

/* Refuses a target that would sort the rows or columns of @source differently, read them as other
 * types, or keep only one replica. @existing is the target's schema so far. A family that the
 * target cannot take gets a skip_reason, and is a problem. */
gboolean cln_preflight_target(ClnMove *move, ClnMoveSchema *source, const ClnMoveSchema *existing,
                              GError **error);

/* Prints to standard error what the servers are, and the chosen keyspaces and families of @source.
 * For a command that writes, @existing is the target's schema so far, and the state of each family
 * there is printed too. Otherwise it is NULL. */
void cln_preflight_print(const ClnMove *move, const ClnMoveSchema *source,
                         const ClnMoveSchema *existing);
