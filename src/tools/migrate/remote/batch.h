/* batch.h: columns as one batch_mutate. */
#pragma once

#include "tools/migrate/core/batch.h"
#include "tools/migrate/remote/link.h"

/* Makes one call with the *@count columns from @data on, or lowers that. Passes over those that are
 * left out or have expired. For counters, @present is as from cln_lookup, and each is given what it
 * lacks; otherwise it is NULL. */
gboolean cln_batch_send(ClnRemoteLink *link, const ClnMoveFamily *family, const ClnMoveColumn *data,
                        guint *count, const ClnMoveBatch *present, GError **error);
