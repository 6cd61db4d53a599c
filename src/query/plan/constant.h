/* constant.h: the value that a constant spells in a type. */
#pragma once

#include "model/type.h"
#include "query/syntax/tree.h"

/* Appends the value. Returns NULL, or a static string that says what to write in its place. */
const char *cln_cql_read_constant(const ClnCqlTerm *constant, const ClnType *type, ClnBuffer *out);

/* A date is its days since 1970, plus this. */
#define CLN_CQL_EPOCH_DAY (G_GINT64_CONSTANT(1) << 31)
#define CLN_MILLISECONDS_PER_DAY (G_TIME_SPAN_DAY / G_TIME_SPAN_MILLISECOND)
