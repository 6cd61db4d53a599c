/* batch.h: writes columns with one batch_mutate.
 * Threads: any, each with a connection of its own. */
#pragma once

#include "tools/migrate/core/batch.h"
#include "tools/migrate/remote/connection.h"

/* Writes the *@count @columns, without retries. It skips those that are left out or have expired.
 * A call can name each row only once, so if a key comes up again after another, this stops there
 * and lowers *@count.
 *
 * For counters, @existing is what cln_lookup found on the server, and the difference from that is
 * added. Otherwise it is NULL. */
gboolean cln_batch_send(ClnRemoteConnection *connection, const ClnMoveFamily *family,
                        const ClnMoveColumn *columns, guint *count, const ClnMoveBatch *existing,
                        GError **error);
