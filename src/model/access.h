/* access.h: the users of a server, and what each may do.
 * Ownership: a ClnAccess owns its users. It is reference-counted.
 * Threads: one thread builds it; once shared it never changes. */
#pragma once

#include "base/bytes.h"

typedef enum {
    CLN_MAY_SEE = 1,   /* choose and describe a keyspace */
    CLN_MAY_READ = 2,  /* a family */
    CLN_MAY_WRITE = 4, /* a family, and truncate it */
    CLN_MAY_SHAPE = 8, /* add, change and drop the families of a keyspace */
    CLN_MAY_OWN = 16,  /* add, change and drop the keyspace itself */
    CLN_MAY_DO_ALL = 31,
} ClnRight;

typedef enum {
    CLN_SECRET_PLAIN,
    CLN_SECRET_MD5,    /* in lower-case hex */
    CLN_SECRET_CRYPT,  /* as crypt(3) writes it */
    CLN_SECRET_LOCKED, /* no password is the user's */
} ClnSecretKind;

typedef struct ClnGrant ClnGrant;

typedef struct {
    char *name;
    ClnSecretKind secret_kind;
    char *secret;

    /* Private. */
    ClnBytes key;
    ClnGrant *grant;
} ClnUser;

typedef struct {
    GPtrArray *users;    /* of ClnUser, in the order they were added */
    GHashTable *by_name; /* private */
} ClnAccess;

ClnAccess *cln_access_new(void);
ClnAccess *cln_access_ref(ClnAccess *access);
void cln_access_unref(ClnAccess *access);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnAccess, cln_access_unref)

/* @name must be new. The user may do nothing yet. */
ClnUser *cln_access_add_user(ClnAccess *access, const char *name, ClnSecretKind kind,
                             const char *secret);

/* Returns NULL where there is no such user. Letter case matters, here and in the names below. */
ClnUser *cln_access_find(const ClnAccess *access, ClnBytes name);

/* Whether a password that is right for one is right for the other. */
gboolean cln_user_same_secret(const ClnUser *a, const ClnUser *b);

/* Returns the users of @access that @limit has too, with the same secret, each with the rights that
 * both give; or NULL where that is all of @access. */
ClnAccess *cln_access_restrict(const ClnAccess *access, const ClnAccess *limit);

/* Gives @rights over a family; or over a keyspace, where @family is absent; or over all keyspaces,
 * where both are. Neither need exist. Any right in a keyspace includes seeing it. */
void cln_user_grant(ClnUser *user, ClnBytes keyspace, ClnBytes family, guint rights);

/* @family is absent for a right over a keyspace. */
gboolean cln_user_check(const ClnUser *user, ClnRight right, ClnBytes keyspace, ClnBytes family,
                        GError **error);
