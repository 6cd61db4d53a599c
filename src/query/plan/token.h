/* token.h: converts between a partitioner's tokens and the values of CQL's token(). */
#pragma once

#include "model/partitioner.h"
#include "model/type.h"

const ClnType *cln_cql_token_type(const ClnPartitioner *partitioner);

/* The first appends token(@key) as a CQL value. The second turns such a @value into the
 * partitioner's own form. */
void cln_cql_token_of(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out);
gboolean cln_cql_read_token(const ClnPartitioner *partitioner, ClnBytes value, ClnBuffer *out,
                            GError **error);
