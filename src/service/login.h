/* login.h: who is at the other end of a connection, and what they may do, for any protocol.
 * Threads: a authenticator may be shared; a login is used by one thread at a time, as its session
 * is. */
#pragma once

#include "model/access.h"
#include "model/schema.h"
#include "net/connection.h"

/* Holds a server's users, and checks passwords on threads that do nothing else. */
typedef struct ClnAuthenticator ClnAuthenticator;

ClnAuthenticator *cln_authenticator_new(ClnAccess *access);
/* After every connection has closed. */
void cln_authenticator_free(ClnAuthenticator *authenticator);

/* Returns a reference to the users as they are now. */
ClnAccess *cln_authenticator_access(ClnAuthenticator *authenticator);

/* From its next call on, each connection has the rights in @access. One whose user is gone, or has
 * another password, is logged out. */
void cln_authenticator_replace(ClnAuthenticator *authenticator, ClnAccess *access);

typedef struct {
    ClnAuthenticator
        *authenticator; /* NULL on a server without logins, where anybody may do anything */
    ClnConnection *connection;
    const ClnUser *user; /* NULL before a login */
    ClnAccess *access;   /* private: holds the user */
} ClnLogin;

/* For a request that outlasts the session's next call. Clear it. */
static inline ClnLogin cln_login_copy(const ClnLogin *login)
{
    if (login->access)
        cln_access_ref(login->access);
    return *login;
}

/* Logs out. */
void cln_login_clear(ClnLogin *login);

/* For a loop, where there is a authenticator. The session must suspend, and keep @name and
 * @password; when it resumes, the login has its user, or none. A failure resumes late, and later
 * the more of them there have been from the client's address. */
void cln_login_submit(ClnLogin *login, ClnBytes name, ClnBytes password);

/* Takes up what cln_authenticator_replace has changed. For the start of each call. */
void cln_login_refresh(ClnLogin *login);

static inline gboolean cln_login_is_due(const ClnLogin *login)
{
    return login->authenticator && !login->user;
}

/* Refuses a connection that has yet to log in. */
gboolean cln_login_check(const ClnLogin *login, GError **error);

/* As cln_user_check. */
static inline gboolean cln_login_permit(const ClnLogin *login, ClnRight right, ClnBytes keyspace,
                                        ClnBytes family, GError **error)
{
    return !login->authenticator || (cln_login_check(login, error) &&
                                     cln_user_check(login->user, right, keyspace, family, error));
}

/* Whether the connection may see the keyspace @name. The answer does not tell if there is one. */
gboolean cln_login_permit_keyspace(const ClnLogin *login, const ClnSchema *schema, ClnBytes name,
                                   GError **error);
