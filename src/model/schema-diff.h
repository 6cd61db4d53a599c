/* schema-diff.h: says in words what a schema change has done, for the log.
 * Threads: any. */
#pragma once

#include "model/schema.h"

/* Returns phrases such as `dropped the family "Library"."Loans"`, in an array that the caller
 * frees. A family that has lost its id in @after was truncated. */
GPtrArray *cln_schema_describe_changes(const ClnSchema *before, const ClnSchema *after);
