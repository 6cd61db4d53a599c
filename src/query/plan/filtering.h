/* filtering.h: the check that ALLOW FILTERING turns off. */
#pragma once

#include "query/plan/where.h"

/* Fails if the query would read rows only to discard them. The message says why, and proposes a
 * primary key or an index that would serve the query. */
gboolean cln_cql_check_no_filtering(const ClnCqlWhere *where, GError **error);
