/* names.h: what may be a key, a name, a range of names or a value in a family. */
#pragma once

#include "model/family.h"

enum {
    CLN_LONGEST_NAME = 65535, /* of a row key too */
};

/* The names from @low to @high. An empty bound is open. */
typedef struct {
    ClnBytes low, high;
    gboolean skips_low, skips_high; /* the bound itself is left out */
} ClnRange;

#define CLN_ALL_NAMES ((ClnRange){CLN_EMPTY, CLN_EMPTY})

static inline gboolean cln_range_is_one_name(ClnRange range)
{
    return range.low.len && cln_bytes_equal(range.low, range.high);
}

/* What holds names: the rows of a family or, with @super, that super column in each row. */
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

/* For a key that is read or deleted. Outside a CQL table it need not be of the family's key type,
 * since a row can be older than that type, and must stay within reach. */
gboolean cln_check_key(const ClnFamily *family, ClnBytes key, GError **error);

/* For a key under which a column is stored. */
gboolean cln_check_written_key(const ClnFamily *family, ClnBytes key, GError **error);

gboolean cln_check_column_name(const ClnFamily *family, ClnBytes name, GError **error);
gboolean cln_check_value(const ClnFamily *family, ClnBytes name, ClnBytes value, GError **error);
gboolean cln_check_parent(const ClnParent *parent, GError **error);

/* The rest take a checked parent. */
gboolean cln_check_name(const ClnParent *parent, ClnBytes name, GError **error);

/* Refuses a parent that holds super columns where @name is meant as a column. */
gboolean cln_check_holds_columns(const ClnParent *parent, ClnBytes name, GError **error);

/* Makes a range of a slice's bounds: with @reversed, @start is the high end. */
gboolean cln_check_range(const ClnParent *parent, ClnBytes start, ClnBytes finish,
                         gboolean reversed, ClnRange *range, GError **error);
