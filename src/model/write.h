/* write.h: ClnWrite, a batch of mutations. The embedded store applies it atomically. A cluster does
 * so for each run of adjacent mutations of one row. A mutation is validated as it is added, so a
 * store can trust it.
 * Ownership: a write borrows its schema, and every key, name and value.
 * Threads: one at a time. */
#pragma once

#include "base/budget.h"
#include "model/consistency.h"
#include "model/names.h"
#include "model/schema.h"

typedef struct {
    ClnBytes name;
    ClnBytes value; /* for a counter, 8 bytes, big-endian */
    gint64 timestamp;
    gint32 ttl;      /* in seconds, as it was written; 0 for none */
    gint32 ttl_left; /* the seconds until it expires; only set by a read */
} ClnColumn;

/* What a mutation applies to: a row, or one super column in it. */
typedef struct {
    ClnParent parent;
    ClnBytes key;
} ClnTarget;

typedef enum {
    CLN_PUT,    /* writes a column */
    CLN_ADD,    /* increments a counter */
    CLN_DELETE, /* writes a tombstone for one name, a range, or all of the target */
} ClnMutationKind;

typedef struct {
    ClnMutationKind kind;
    ClnTarget target;
    union {
        ClnColumn put;
        struct {
            ClnBytes name;
            gint64 amount;
        } add;
        struct {
            ClnRange names;
            gint64 timestamp; /* not used on counters */
        } delete;
    };
    gboolean must_supersede; /* see cln_write_supersede */
} ClnMutation;

typedef struct {
    const ClnSchema *schema; /* the one that the mutations' families belong to */
    GArray *mutations;       /* of ClnMutation, in the order given */
    GError *error;           /* set by the store if the write fails */
    ClnConsistencyLevel level;
    gboolean is_atomic;     /* makes a cluster apply all the rows or none */
    ClnReservation *memory; /* where a store counts what it needs for the write; may be NULL */
} ClnWrite;

void cln_write_init(ClnWrite *write, const ClnSchema *schema);
/* Also accepts a write that is zeroed, or already cleared. */
void cln_write_clear(ClnWrite *write);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnWrite, cln_write_clear)

/* Checks the target's key as cln_check_key does, and its parent. */
gboolean cln_check_target(const ClnTarget *target, GError **error);

/* Checks a TTL that a client gave explicitly, which must be from 1 to CLN_MAX_TTL. */
gboolean cln_check_ttl(const ClnFamily *family, gint32 ttl, GError **error);

/* With @wanted, fails unless @family holds counters. Without it, fails if it does. */
gboolean cln_check_counters(const ClnFamily *family, gboolean wanted, GError **error);

/* Each adds one mutation. @target must have passed cln_check_target, and @names cln_check_range. A
 * column without a TTL gets the family's default. cln_write_increment increments a counter. */
gboolean cln_write_put(ClnWrite *write, const ClnTarget *target, const ClnColumn *column,
                       GError **error);
gboolean cln_write_increment(ClnWrite *write, const ClnTarget *target, ClnBytes name, gint64 amount,
                             GError **error);
gboolean cln_write_delete_name(ClnWrite *write, const ClnTarget *target, ClnBytes name,
                               gint64 timestamp, GError **error);
void cln_write_delete(ClnWrite *write, const ClnTarget *target, ClnRange names, gint64 timestamp);

/* Like cln_write_put, but validates nothing, and does not apply the default TTL. */
void cln_write_put_unchecked(ClnWrite *write, const ClnTarget *target, const ClnColumn *column);

/* Makes the mutations from index @first on supersede what their rows hold now, whatever the
 * timestamps say. This is for mutations that were computed by reading the row, such as those of
 * compare-and-set: they are logically later than everything that was read.
 *
 * The embedded store raises a put's timestamp as far as is needed, and refuses the write if no
 * timestamp is high enough. A delete also removes the cells whose timestamps are above its own. The
 * mutations must share one timestamp, except that a delete which empties a collection for new
 * elements has a lower one. */
void cln_write_supersede(ClnWrite *write, guint first);

/* Reconciles two versions of one column, and returns a positive number if @a wins. The higher
 * timestamp wins. Ties go to the greater value, then to a column that has a TTL, and then to the
 * later expiry time. */
int cln_column_precedence(const ClnColumn *a, gint64 a_expires, const ClnColumn *b,
                          gint64 b_expires);
