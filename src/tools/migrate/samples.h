/* samples.h: a few of the columns that a copy has written. If the target still has them all, it has
 * not been truncated, restored or cut back by a loss of power since.
 *
 * They are the longest-lived column of each family, and one of each of the last batches. They are
 * kept as members of a JSON object, for the state file. Threads: one. */
#pragma once

#include "tools/migrate/link.h"
#include "tools/migrate/sheaf.h"

/* Takes each sheaf once it is delivered, in the order of the families. */
void cln_samples_add(JsonObject *samples, const ClnSheaf *sheaf);

/* Looks for @samples, which may be anyone's, in the twins of @source. Sets *@doubt to why they do
 * not vouch for the target, which the caller frees, or leaves it NULL. */
gboolean cln_samples_check(JsonObject *samples, ClnRemote *target, const ClnOutline *source,
                           char **doubt, GError **error);
