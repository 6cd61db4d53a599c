/* write.h: changes that are applied together or not at all. Each is checked as it is added, so a
 * store takes a write as it is.
 * Ownership: a write borrows its schema, and every key, name and value. */
#pragma once

#include "model/level.h"
#include "model/names.h"
#include "model/schema.h"

typedef struct {
    ClnBytes name;
    ClnBytes value; /* of a counter: 8 bytes, big-endian */
    gint64 timestamp;
    gint32 ttl;      /* seconds, as written; 0 where there is none */
    gint32 ttl_left; /* of those, in a column that is read */
} ClnColumn;

/* The place that a mutation changes: a row, or a super column in it. */
typedef struct {
    ClnParent parent;
    ClnBytes key;
} ClnTarget;

typedef enum {
    CLN_PUT,
    CLN_ADD,
    CLN_DELETE,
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
    gboolean must_win; /* see cln_write_make_win */
} ClnMutation;

typedef struct {
    const ClnSchema *schema; /* which the mutations' families belong to */
    GArray *mutations;       /* of ClnMutation, in the order given */
    GError *error;           /* the store's answer */
    ClnLevel level;
    gboolean is_atomic; /* even in a cluster, which otherwise applies each row by itself */
} ClnWrite;

void cln_write_init(ClnWrite *write, const ClnSchema *schema);
/* Takes a write that is all zeros too, and leaves it so. */
void cln_write_clear(ClnWrite *write);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnWrite, cln_write_clear)

gboolean cln_check_target(const ClnTarget *target, GError **error);

/* Refuses a TTL that a client gave. */
gboolean cln_check_ttl(const ClnFamily *family, gint32 ttl, GError **error);

/* Refuses a family that holds counters where it must not, or the reverse. */
gboolean cln_check_counters(const ClnFamily *family, gboolean wanted, GError **error);

/* These take a checked target and a checked range. A column without a TTL gets the family's. */
gboolean cln_write_put(ClnWrite *write, const ClnTarget *target, const ClnColumn *column,
                       GError **error);
gboolean cln_write_add(ClnWrite *write, const ClnTarget *target, ClnBytes name, gint64 amount,
                       GError **error);
gboolean cln_write_delete_name(ClnWrite *write, const ClnTarget *target, ClnBytes name,
                               gint64 timestamp, GError **error);
void cln_write_delete(ClnWrite *write, const ClnTarget *target, ClnRange names, gint64 timestamp);

/* For a column that is known to be valid, with the TTL that it is to have. */
void cln_write_put_checked(ClnWrite *write, const ClnTarget *target, const ClnColumn *column);

/* For mutations that were chosen by reading their row, and so come after all that it holds. The
 * embedded store makes each from the index @first on take effect. It raises a put's timestamp as
 * far as is needed, and refuses the write where none is high enough. A delete also removes the
 * cells that are stamped above it. The mutations share one timestamp, but a delete that empties a
 * collection for new elements has a lower one. */
void cln_write_make_win(ClnWrite *write, guint first);

/* Orders two writes to one column. The greater wins. */
int cln_column_precedence(const ClnColumn *a, gint64 a_expires, const ClnColumn *b,
                          gint64 b_expires);
