#include "service/login.h"

#include "base/error.h"
#include "base/notice.h"
#include "model/system.h"
#include "service/password.h"

enum {
    FIRST_DELAY_MS = 100,
    MOST_DOUBLINGS = 5,
    FORGIVEN_AFTER_US = 60 * G_USEC_PER_SEC,
    /* Addresses share this many records, so that no number of them takes more memory. */
    RECORDS = 4096,
};

typedef struct {
    guint failures;
    gint64 last;
} Record;

struct ClnAuthenticator {
    GThreadPool *checkers;
    GMutex mutex;
    ClnAccess *access; /* may be compared without the mutex */
    Record records[RECORDS];
};

typedef struct {
    ClnLogin *login;
    ClnBytes name, password;
    gint64 since;
    guint earlier_failures;
} Attempt;

ClnAccess *cln_authenticator_access(ClnAuthenticator *authenticator)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&authenticator->mutex);
    return cln_access_ref(authenticator->access);
}

/* Adds to the recent failures from the login's address, and returns how many there were before. */
static guint count_failures(const ClnLogin *login, guint more)
{
    ClnAuthenticator *authenticator = login->authenticator;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&authenticator->mutex);
    Record *record =
        &authenticator
             ->records[g_str_hash(cln_connection_peer_address(login->connection)) % RECORDS];
    gint64 now = g_get_monotonic_time();
    guint before = now - record->last < FORGIVEN_AFTER_US ? record->failures : 0;
    if (more)
        *record = (Record){MIN(before + more, MOST_DOUBLINGS), now};
    return before;
}

/* Checking */

/* An unknown or locked name is checked against this user, to take as long as a real one. */
static const ClnUser *find_decoy(const ClnAccess *access)
{
    const ClnUser *decoy = NULL;
    for (guint i = 0; i < access->users->len && (!decoy || decoy->secret_kind != CLN_SECRET_CRYPT);
         i++)
        decoy = access->users->pdata[i];
    return decoy;
}

static void fail(const Attempt *attempt, const ClnUser *user)
{
    ClnConnection *connection = attempt->login->connection;
    const char *cause = !user                                    ? "no such user"
                        : user->secret_kind == CLN_SECRET_LOCKED ? "locked user "
                                                                 : "wrong password for user ";
    /* An unknown name may be a password that was typed in the wrong place. */
    CLN_NOTICE("failed login from %s: %s%s", cln_connection_peer_address(connection), cause,
               user ? CLN_QUOTE_TEXT(user->name) : "");
    /* Counted from the attempt's start, which hides how long the check took. */
    gint64 delay_ms = (gint64)FIRST_DELAY_MS << count_failures(attempt->login, 1);
    delay_ms -= (g_get_monotonic_time() - attempt->since) / 1000;
    cln_connection_resume_after(connection, (guint)MAX(delay_ms, 0));
}

static void check(gpointer data, gpointer authenticator)
{
    g_autofree Attempt *attempt = data;
    g_autoptr(ClnAccess) access = cln_authenticator_access(authenticator);
    const ClnUser *user = cln_access_find(access, attempt->name);
    gboolean has_password = user && user->secret_kind != CLN_SECRET_LOCKED;
    const ClnUser *checked = has_password ? user : find_decoy(access);
    if (!checked || !cln_password_matches(checked, attempt->password) || !has_password) {
        fail(attempt, user);
        return;
    }
    attempt->login->user = user;
    attempt->login->access = g_steal_pointer(&access);
    cln_connection_resume(attempt->login->connection);
}

/* Addresses that have not been failing go first. */
static int compare_attempts(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    const Attempt *a = left, *b = right;
    if (a->earlier_failures != b->earlier_failures)
        return a->earlier_failures < b->earlier_failures ? -1 : 1;
    return (a->since > b->since) - (a->since < b->since);
}

/* The authenticator */

ClnAuthenticator *cln_authenticator_new(ClnAccess *access)
{
    ClnAuthenticator *authenticator = g_new0(ClnAuthenticator, 1);
    g_mutex_init(&authenticator->mutex);
    authenticator->access = cln_access_ref(access);
    /* A hash is slow by design, and a flood of logins must leave cores for the data. */
    authenticator->checkers = g_thread_pool_new(
        check, authenticator, (int)MAX(g_get_num_processors() / 4, 1), TRUE, NULL);
    g_thread_pool_set_sort_function(authenticator->checkers, compare_attempts, NULL);
    return authenticator;
}

void cln_authenticator_free(ClnAuthenticator *authenticator)
{
    g_thread_pool_free(authenticator->checkers, FALSE, TRUE);
    cln_access_unref(authenticator->access);
    g_mutex_clear(&authenticator->mutex);
    g_free(authenticator);
}

void cln_authenticator_replace(ClnAuthenticator *authenticator, ClnAccess *access)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&authenticator->mutex);
    cln_access_unref(g_atomic_pointer_exchange(&authenticator->access, cln_access_ref(access)));
}

/* A connection's login */

void cln_login_clear(ClnLogin *login)
{
    login->user = NULL;
    g_clear_pointer(&login->access, cln_access_unref);
}

void cln_login_submit(ClnLogin *login, ClnBytes name, ClnBytes password)
{
    cln_login_clear(login);
    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){login, name, password, g_get_monotonic_time(), count_failures(login, 0)};
    g_thread_pool_push(login->authenticator->checkers, attempt, NULL);
}

void cln_login_refresh(ClnLogin *login)
{
    if (!login->user || login->access == g_atomic_pointer_get(&login->authenticator->access))
        return;
    g_autoptr(ClnAccess) access = cln_authenticator_access(login->authenticator);
    const ClnUser *user = cln_access_find(access, cln_bytes_of(login->user->name));
    gboolean stays = user && cln_user_same_secret(user, login->user);
    cln_login_clear(login);
    if (stays) {
        login->user = user;
        login->access = g_steal_pointer(&access);
    }
}

gboolean cln_login_check(const ClnLogin *login, GError **error)
{
    return !cln_login_is_due(login) ||
           cln_invalid(error, "this connection has not logged in; call login first");
}

gboolean cln_login_permit_keyspace(const ClnLogin *login, const ClnSchema *schema, ClnBytes name,
                                   GError **error)
{
    return cln_login_permit(login, CLN_MAY_SEE, name, CLN_ABSENT, NULL) ||
           (login->user && cln_system_owns(schema, name)) ||
           cln_login_permit(login, CLN_MAY_SEE, name, CLN_ABSENT, error);
}
