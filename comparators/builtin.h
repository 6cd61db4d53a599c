/* builtin.h: the comparators that Cassandra ships, in the same form as a plug-in. Their sort keys
 * are part of the disk format.
 * Threads: any. */
#pragma once

#include <colonnade/comparator.h>

typedef struct {
    ClnComparator comparator;
    size_t key_size;  /* of every name's sort key, or 0 where that varies */
    int has_synonyms; /* whether different names can have one sort key, as 1.5 and 1.50 do */
} ClnBuiltin;

/* The first entry is BytesType, and the last has a NULL name. */
extern const ClnBuiltin cln_builtins[];
