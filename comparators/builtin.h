/* builtin.h: the comparators that Cassandra ships, in the same form as a plug-in. */
#pragma once

#include <colonnade/comparator.h>

/* Ends with NULL. */
extern const ClnComparator *const cln_builtin_comparators[];
