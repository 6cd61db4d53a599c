/* references.h: each built-in comparator's order and valid names, written a second time. These
 * compare names directly, by arithmetic, and share no code with the comparators. */
#pragma once

#include "../support/checks.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

enum {
    ANY_SIZE = 0,
};

typedef struct {
    const char *name;
    gsize size;
    int (*compare)(ClnBytes a, ClnBytes b);
    void (*append_unit)(ClnBuffer *name);
    gboolean (*is_valid)(ClnBytes name); /* given the right size; NULL for always */
    gboolean has_synonyms;               /* different names that are equal in its order */
} Reference;

/* The counter is the last. */
extern const Reference references[];
extern const gsize reference_count;

gboolean is_valid(const Reference *reference, ClnBytes name);

/* Turns whatever prefix @name holds into a valid name. */
ClnBytes finish_name(const Reference *reference, ClnBuffer *name);
