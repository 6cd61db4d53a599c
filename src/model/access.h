/* access.h: the users of a server, and the rights of each.
 * Ownership: a ClnAccess is reference-counted, and owns its users.
 * Threads: one thread builds it. Once shared it is immutable, and a reload makes a new one. */
#pragma once

#include "base/bytes.h"

typedef enum {
    CLN_MAY_SEE = 1,             /* use and describe a keyspace */
    CLN_MAY_READ = 2,            /* read a family */
    CLN_MAY_WRITE = 4,           /* write to a family, and truncate it */
    CLN_MAY_ALTER_FAMILIES = 8,  /* add, change and drop the families of a keyspace */
    CLN_MAY_ALTER_KEYSPACE = 16, /* add, change and drop the keyspace itself */
    CLN_MAY_DO_ALL = 31,
} ClnRight;

/* How a user's password is stored. */
typedef enum {
    CLN_SECRET_PLAIN,
    CLN_SECRET_MD5,    /* in lower-case hex */
    CLN_SECRET_CRYPT,  /* as crypt(3) writes it */
    CLN_SECRET_LOCKED, /* no password is accepted */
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

/* Adds a user who has no rights yet. No other user may have @name. */
ClnUser *cln_access_add_user(ClnAccess *access, const char *name, ClnSecretKind kind,
                             const char *secret);

/* Returns NULL if there is no such user. The names of users, keyspaces and families are all
 * case-sensitive. */
ClnUser *cln_access_find(const ClnAccess *access, ClnBytes name);

/* Whether both users have the same stored secret, and so accept the same password. */
gboolean cln_user_same_secret(const ClnUser *a, const ClnUser *b);

/* Returns the intersection of @access and @limit: the users that are in both with the same secret,
 * each with the rights that both give. Returns NULL if that equals @access. */
ClnAccess *cln_access_restrict(const ClnAccess *access, const ClnAccess *limit);

/* Grants @rights on a family. If @family is absent, the grant covers the whole keyspace, and if
 * @keyspace is absent too, all keyspaces. Neither has to exist. Any grant in a keyspace also gives
 * CLN_MAY_SEE on that keyspace. */
void cln_user_grant(ClnUser *user, ClnBytes keyspace, ClnBytes family, guint rights);

/* Fails unless @user has @right. To check a right on a keyspace, pass an absent @family. */
gboolean cln_user_check(const ClnUser *user, ClnRight right, ClnBytes keyspace, ClnBytes family,
                        GError **error);
