/* sheaf.h: a run of one family's columns, in the order of their source: the unit of all work.
 * Threads: one at a time. */
#pragma once

#include "tools/migrate/outline.h"
#include "tools/migrate/tally.h"

typedef struct {
    ClnBytes key;
    ClnBytes super; /* absent in a standard family */
    ClnBytes name;
    ClnBytes value; /* of a counter, its 8 big-endian bytes */
    gint64 timestamp;
    gint64 expires; /* in seconds since 1970 by this machine's clock, unless its life is endless */
    ClnLife life;
    gint32 ttl; /* as a server gave it */
    gboolean is_left_out;
} ClnDatum;

typedef struct {
    const ClnShape *family;
    GArray *data; /* of ClnDatum */
    gsize size;   /* about that of a call which writes them */
    double share; /* of the source that has been read with it, or negative */

    /* What the work on it has made. */
    GPtrArray *faults; /* of strings */
    guint refusals, expired;
    char *text;
    gboolean is_done;
    GError *error;

    ClnArena arena;
} ClnSheaf;

ClnSheaf *cln_sheaf_new(const ClnShape *family);
void cln_sheaf_free(ClnSheaf *sheaf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnSheaf, cln_sheaf_free)

static inline ClnDatum *cln_sheaf_at(const ClnSheaf *sheaf, guint place)
{
    return &g_array_index(sheaf->data, ClnDatum, place);
}

static inline gsize cln_datum_size(const ClnDatum *datum)
{
    const gsize framing = 40;
    return datum->key.len + datum->super.len + datum->name.len + datum->value.len + framing;
}

/* Whether both are in one row and, if that has any, in one super column. */
static inline gboolean cln_datum_is_beside(const ClnDatum *a, const ClnDatum *b)
{
    return cln_bytes_equal(a->key, b->key) && cln_bytes_equal(a->super, b->super);
}

/* What a slice of its row calls it, or the super column that it is in. */
static inline ClnBytes cln_datum_entry(const ClnDatum *datum)
{
    return datum->super.data ? datum->super : datum->name;
}

/* Copies @datum and its bytes. */
void cln_sheaf_add(ClnSheaf *sheaf, const ClnDatum *datum);

/* Names @datum for a message, or its row where it has no name. The caller frees the result. */
char *cln_datum_describe(const ClnShape *family, const ClnDatum *datum);

/* Adds a fault that names @datum, and marks that as left out. */
void cln_sheaf_fault(ClnSheaf *sheaf, ClnDatum *datum, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for one that a server has refused for @cause. Returns FALSE once there are too many to
 * go on, since each costs calls of its own. */
gboolean cln_sheaf_refuse(ClnSheaf *sheaf, ClnDatum *datum, const GError *cause);

static inline gint64 cln_now_in_seconds(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}
