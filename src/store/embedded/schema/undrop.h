/* undrop.h: lists, brings back and discards what drops and truncates have
 * kept. Requests and answers are JSON, since they may pass through a running server's socket.
 * Threads: any; the calls block. */
#pragma once

#include <jansson.h>

#include "store/embedded/core/state.h"

/* @request has these members, each of which may be missing:
 *   name     the number of a drop, "KEYSPACE" or "KEYSPACE.FAMILY"; without it, all are listed
 *   as       a new name, which for a family may begin with "KEYSPACE."
 *   replace  true to take the place of a family that has rows, which is then kept in turn
 *   discard  true to delete it for good
 * The answer has "drops" and "keep_seconds", for a list, or else "done", which is a sentence. The
 * caller frees it. */
json_t *cln_embedded_undrop(ClnEmbedded *store, const json_t *request, GError **error);
