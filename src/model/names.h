/* names.h: validates row keys, column names, ranges of names and values against a family.
 * Each check fails with a CLN_ERROR_INVALID that names the keyspace and the family.
 * Ownership: the structs here borrow their family and their bytes.
 * Threads: any. */
#pragma once

#include "model/family.h"

/* The names from @low to @high, in comparator order. An empty bound means that the range is
 * unbounded at that end. */
typedef struct {
    ClnBytes low, high;
    gboolean skips_low, skips_high; /* whether each bound is exclusive */
} ClnRange;

#define CLN_ALL_NAMES ((ClnRange){CLN_EMPTY, CLN_EMPTY})

static inline gboolean cln_range_is_one_name(ClnRange range)
{
    return range.low.len && cln_bytes_equal(range.low, range.high);
}

/* Thrift's ColumnParent: the level of a row that a request addresses. Without @super, that is the
 * row's own columns, or its super columns in a super family. With @super, it is the columns inside
 * that super column. */
typedef struct {
    const ClnFamily *family;
    ClnBytes super; /* may be absent */
} ClnParent;

/* Whether the names in @parent are those of super columns. */
static inline gboolean cln_parent_holds_supers(const ClnParent *parent)
{
    return cln_family_is_super(parent->family) && !parent->super.data;
}

/* The comparator of the names in @parent. */
static inline const ClnType *cln_parent_comparator(const ClnParent *parent)
{
    return parent->super.data ? parent->family->subcomparator : parent->family->comparator;
}

/* Returns the type of the values of the column @name, which must be valid for the comparator. */
const ClnType *cln_family_value_type(const ClnFamily *family, ClnBytes name);

/* Checks a key that is read or deleted. Except in a CQL table, it does not have to be valid for the
 * family's key type: a row can be older than that type, and must stay readable and deletable. */
gboolean cln_check_key(const ClnFamily *family, ClnBytes key, GError **error);

/* Checks a key that is written to, which must be valid for the family's key type. */
gboolean cln_check_written_key(const ClnFamily *family, ClnBytes key, GError **error);

/* Checks the name of a column that holds a value. In a super family, that is a subcolumn. */
gboolean cln_check_column_name(const ClnFamily *family, ClnBytes name, GError **error);
/* @name must have passed cln_check_column_name. */
gboolean cln_check_value(const ClnFamily *family, ClnBytes name, ClnBytes value, GError **error);
gboolean cln_check_parent(const ClnParent *parent, GError **error);

/* The functions below take a parent that has passed cln_check_parent. */

/* Checks the name of a column or a super column, whichever @parent holds. */
gboolean cln_check_name(const ClnParent *parent, ClnBytes name, GError **error);

/* Fails if @parent holds super columns, since @name is meant to be a column with a value. */
gboolean cln_check_holds_columns(const ClnParent *parent, ClnBytes name, GError **error);

/* Checks a slice's bounds, and sets *@range from them. If @reversed, @start is the high end. */
gboolean cln_check_range(const ClnParent *parent, ClnBytes start, ClnBytes finish,
                         gboolean reversed, ClnRange *range, GError **error);
