/* login.h: authentication and authorization of connections, for every protocol.
 * Ownership: a session owns its ClnLogin, which borrows the authenticator and the connection.
 * Threads: an authenticator may be shared. A login is used by one thread at a time, like its
 * session. */
#pragma once

#include "model/access.h"
#include "model/schema.h"
#include "net/connection.h"

/* Holds a server's users, and checks passwords on a thread pool of its own. */
typedef struct ClnAuthenticator ClnAuthenticator;

ClnAuthenticator *cln_authenticator_new(ClnAccess *access);
/* Call it only after every connection has closed. */
void cln_authenticator_free(ClnAuthenticator *authenticator);

/* Returns a new reference to the current users. */
ClnAccess *cln_authenticator_access(ClnAuthenticator *authenticator);

/* Replaces the users. Each connection has its new rights from its next call on, and is logged out
 * if its user is gone or has a different password. */
void cln_authenticator_replace(ClnAuthenticator *authenticator, ClnAccess *access);

typedef struct {
    ClnAuthenticator *authenticator; /* NULL if logins are off, which allows everything */
    ClnConnection *connection;
    const ClnUser *user; /* NULL until the connection has logged in */
    ClnAccess *access;   /* private: keeps @user alive */
} ClnLogin;

/* Returns a copy for an asynchronous request, which stays valid if the session's login changes
 * meanwhile. Release it with cln_login_clear. */
static inline ClnLogin cln_login_copy(const ClnLogin *login)
{
    if (login->access)
        cln_access_ref(login->access);
    return *login;
}

/* Logs out. */
void cln_login_clear(ClnLogin *login);

/* Starts to check a password. Call it on the event loop, and only if there is an authenticator. The
 * session must suspend, and keep @name and @password alive. When it is resumed, login->user is set
 * if the login succeeded. A failure is answered after a delay, which doubles with each recent
 * failure from the client's address. */
void cln_login_submit(ClnLogin *login, ClnBytes name, ClnBytes password);

/* Picks up any change made by cln_authenticator_replace. Call it at the start of each request. */
void cln_login_refresh(ClnLogin *login);

/* Returns words for the log, such as `user "ann" at 10.0.0.7`, which the caller frees. */
char *cln_login_describe(const ClnLogin *login);

/* Whether the connection still has to log in. */
static inline gboolean cln_login_is_required(const ClnLogin *login)
{
    return login->authenticator && !login->user;
}

/* Fails if the connection still has to log in. */
gboolean cln_login_check(const ClnLogin *login, GError **error);

/* Fails unless the connection has @right, as cln_user_check defines it, or logins are off. */
static inline gboolean cln_login_authorize(const ClnLogin *login, ClnRight right, ClnBytes keyspace,
                                           ClnBytes family, GError **error)
{
    return !login->authenticator || (cln_login_check(login, error) &&
                                     cln_user_check(login->user, right, keyspace, family, error));
}

/* Fails unless the connection may see the keyspace @name. Every user may see the system keyspaces.
 * The result does not reveal whether @name exists. */
gboolean cln_login_authorize_keyspace(const ClnLogin *login, const ClnSchema *schema, ClnBytes name,
                                      GError **error);
