/* place.h: the shell's picture of the data, which is the same whatever the API. */
#pragma once

#include "shell/literal.h"

typedef struct {
    char *keyspace, *name;
    char *comparator, *subcomparator; /* class names; the second is NULL in a standard family */
    const ClnNotation *keys, *names, *subnames, *values;
} ClnFamilyInfo;

/* Copies its arguments. Keys and values are bytes. */
ClnFamilyInfo *cln_family_info_new(const char *keyspace, const char *name, const char *comparator,
                                   const char *subcomparator);
void cln_family_info_free(gpointer family);

/* A row, or one super column of a row. Borrows everything. */
typedef struct {
    const ClnFamilyInfo *family;
    ClnBytes key;
    ClnBytes super_column; /* may be absent */
} ClnPlace;

gboolean cln_place_holds_super_columns(const ClnPlace *place);

/* The notation of the names directly inside @place. */
const ClnNotation *cln_place_names(const ClnPlace *place);

/* Prints the path to @place and then to @name, which may be absent, as it would be typed. */
void cln_place_print(FILE *out, const ClnPlace *place, ClnBytes name);

/* Some of the names in a place, or some of a family's keys. Borrows everything. */
typedef struct {
    GArray *names;      /* of ClnBytes; NULL for a range */
    ClnBytes low, high; /* both included; an empty one is open */
    gboolean reversed;  /* a range is read from its high end */
} ClnChoice;

/* A column, or what holds columns: a super column, or a row named by its key. */
typedef struct {
    ClnBytes name, value;
    gint64 timestamp;
    GArray *children; /* of ClnItem; NULL for a column */
} ClnItem;

/* Returns an empty array of ClnItem, which owns their children but none of their bytes. */
GArray *cln_items_new(void);
