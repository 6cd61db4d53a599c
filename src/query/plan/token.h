/* token.h: a partitioner's tokens as CQL values. */
#pragma once

#include "model/partitioner.h"
#include "model/type.h"

const ClnType *cln_cql_token_type(const ClnPartitioner *partitioner);

/* Each appends to @out. */
void cln_cql_token_of(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out);
gboolean cln_cql_read_token(const ClnPartitioner *partitioner, ClnBytes value, ClnBuffer *out,
                            GError **error);
