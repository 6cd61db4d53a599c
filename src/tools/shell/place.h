/* place.h: the shell's picture of the data, which is the same whatever the API. */
#pragma once

#include "tools/shell/literal.h"

/* What a family says about the columns of one name. */
typedef struct {
    ClnBuffer name;
    char *validator; /* a class name */
    char *index;     /* its name, or NULL for none */
    const ClnNotation *values;
} ClnColumnInfo;

/* Class names are as a person would write them. */
typedef struct {
    char *keyspace, *name;
    char *comparator, *subcomparator; /* the second is NULL in a standard family */
    char *key_validator, *validator;  /* NULL over the classic API, which does not tell */
    const ClnNotation *keys, *names, *subnames, *values;
    GArray *columns; /* of ClnColumnInfo */
    gint32 default_ttl;
    gboolean is_counter;
} ClnFamilyInfo;

/* These copy their arguments. Keys and values start as bytes, which NULL means too. */
ClnFamilyInfo *cln_family_info_new(const char *keyspace, const char *name, const char *comparator,
                                   const char *subcomparator);
void cln_family_info_set_validators(ClnFamilyInfo *family, const char *of_keys,
                                    const char *of_values);
void cln_family_info_add_column(ClnFamilyInfo *family, ClnBytes name, const char *validator,
                                const char *index);
void cln_family_info_free(gpointer family);

/* The notation of the names of the columns that hold values, and of the values under @name. */
const ClnNotation *cln_family_info_names(const ClnFamilyInfo *family);
const ClnNotation *cln_family_info_values(const ClnFamilyInfo *family, ClnBytes name);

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

typedef enum {
    CLN_IS_AT_MOST,
    CLN_IS_AT_LEAST,
    CLN_IS_LESS,
    CLN_IS_GREATER,
    CLN_IS_EQUAL,
} ClnRelation;

/* What must hold of the value of one column. */
typedef struct {
    ClnBytes name;
    ClnRelation relation;
    ClnBytes value;
} ClnCondition;

/* Some of a family's rows. Borrows everything. */
typedef struct {
    ClnChoice keys;     /* always a range */
    GArray *conditions; /* of ClnCondition, all of which hold; may be NULL */
} ClnRows;

/* A column, or what holds columns: a super column, or a row named by its key. */
typedef struct {
    ClnBytes name, value;
    gint64 timestamp; /* a counter has none, and its value is a long */
    GArray *children; /* of ClnItem; NULL for a column */
    gint32 ttl;       /* in seconds, as it was written; 0 for none */
} ClnItem;

/* Returns an empty array of ClnItem, which owns their children but none of their bytes. */
GArray *cln_items_new(void);
