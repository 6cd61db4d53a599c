/* preflight.h: what is checked before the first write. Each refusal names its remedy. */
#pragma once

#include "tools/migrate/link.h"
#include "tools/migrate/outline.h"
#include "tools/migrate/tally.h"

/* What the user has allowed, with the flag of that name. */
typedef struct {
    gboolean change_partitioner, change_comparator, change_types, one_copy, overwrite_counters;
} ClnConsent;

/* Refuses a name in @choice that matches nothing in @source, which @owner names. An excluded family
 * may be in @target instead, unless that is NULL. */
gboolean cln_preflight_names(const ClnChoice *choice, const ClnOutline *source, const char *owner,
                             const ClnOutline *target, GError **error);

/* Refuses a login that may not see or read all that is chosen. @outline is what it sees. */
gboolean cln_preflight_access(ClnRemote *remote, const ClnChoice *choice, const ClnOutline *outline,
                              GError **error);

/* Refuses a @target that would order the rows or columns of @source otherwise, or keep them in one
 * copy. @present is what it has so far, in which has_rows is set. A family that it cannot take is
 * given its obstacle, and is a fault in @tally. */
gboolean cln_preflight_target(ClnRemote *target, ClnOutline *source, ClnOutline *present,
                              const ClnConsent *consent, ClnTally *tally, GError **error);
