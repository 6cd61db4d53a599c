#include "service/login.h"

#include <crypt.h>
#include <openssl/crypto.h>

#include "base/error.h"
#include "base/throttled-log.h"
#include "config/cores.h"
#include "model/system.h"

enum {
    FIRST_DELAY_MS = 100,
    MAX_DOUBLINGS = 5,
    FAILURE_EXPIRY_US = 60 * G_USEC_PER_SEC,
    /* Addresses are hashed into this many slots, so that memory is bounded however many fail. */
    FAILURE_SLOTS = 4096,
};

typedef struct {
    guint failures;
    gint64 last;
} FailureCount;

struct ClnAuthenticator {
    GThreadPool *pool;
    GMutex mutex;
    ClnAccess *access; /* the pointer may be read atomically without the mutex, but not followed */
    FailureCount failures_by_address[FAILURE_SLOTS];
};

typedef struct {
    ClnLogin *login;
    ClnBytes name, password;
    gint64 started_at;
    guint earlier_failures;
} Attempt;

ClnAccess *cln_authenticator_access(ClnAuthenticator *authenticator)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&authenticator->mutex);
    return cln_access_ref(authenticator->access);
}

/* Adds @more to the recent failures from the login's address, and returns the previous count. */
static guint count_failures(const ClnLogin *login, guint more)
{
    ClnAuthenticator *authenticator = login->authenticator;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&authenticator->mutex);
    guint hash = g_str_hash(cln_connection_peer_address(login->connection));
    FailureCount *slot = &authenticator->failures_by_address[hash % FAILURE_SLOTS];
    gint64 now = g_get_monotonic_time();
    guint before = now - slot->last < FAILURE_EXPIRY_US ? slot->failures : 0;
    if (more)
        *slot = (FailureCount){MIN(before + more, MAX_DOUBLINGS), now};
    return before;
}

/* Checking a password */

/* Compares digests, which have a fixed length, so that timing does not leak the secret's length. */
static gboolean constant_time_equal(ClnBytes offered, const char *secret)
{
    g_autofree char *a = g_compute_checksum_for_data(G_CHECKSUM_SHA256, offered.data, offered.len);
    g_autofree char *b = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    return !CRYPTO_memcmp(a, b, strlen(b));
}

static gboolean matches_crypt(const char *secret, ClnBytes password)
{
    if (password.len >= CRYPT_MAX_PASSPHRASE_SIZE || memchr(password.data, 0, password.len))
        return FALSE;
    g_autofree struct crypt_data *scratch = g_new0(struct crypt_data, 1);
    memcpy(scratch->input, password.data, password.len);
    const char *hash = crypt_rn(scratch->input, secret, scratch, sizeof *scratch);
    gboolean matches = hash && constant_time_equal(cln_bytes_of(hash), secret);
    OPENSSL_cleanse(scratch, sizeof *scratch);
    return matches;
}

/* The time taken does not depend on how much of @password is right. */
static gboolean password_matches(const ClnUser *user, ClnBytes password)
{
    if (user->secret_kind == CLN_SECRET_LOCKED)
        return FALSE;
    if (user->secret_kind == CLN_SECRET_CRYPT)
        return matches_crypt(user->secret, password);
    if (user->secret_kind == CLN_SECRET_PLAIN)
        return constant_time_equal(password, user->secret);
    g_autofree char *md5 = g_compute_checksum_for_data(G_CHECKSUM_MD5, password.data, password.len);
    return constant_time_equal(cln_bytes_of(md5), user->secret);
}

/* Returns the user whose secret is checked in place of an unknown or locked user's, so that the
 * time taken does not reveal which users exist. */
static const ClnUser *find_decoy(const ClnAccess *access)
{
    const ClnUser *decoy = NULL;
    for (guint i = 0; i < access->users->len && (!decoy || decoy->secret_kind != CLN_SECRET_CRYPT);
         i++)
        decoy = access->users->pdata[i];
    return decoy;
}

static void reject_attempt(const Attempt *attempt, const ClnUser *user)
{
    ClnConnection *connection = attempt->login->connection;
    const char *cause = !user                                    ? "no such user"
                        : user->secret_kind == CLN_SECRET_LOCKED ? "locked user "
                                                                 : "wrong password for user ";
    /* An unknown name may be a password that was typed in the wrong place. */
    CLN_WARN_THROTTLED("failed login from %s: %s%s", cln_connection_peer_address(connection), cause,
                       user ? CLN_QUOTE_TEXT(user->name) : "");
    /* The delay runs from the start of the attempt, which hides how long the check took. */
    gint64 delay_ms = (gint64)FIRST_DELAY_MS << count_failures(attempt->login, 1);
    delay_ms -= (g_get_monotonic_time() - attempt->started_at) / 1000;
    cln_connection_resume_after(connection, (guint)MAX(delay_ms, 0));
}

static void check_attempt(gpointer data, gpointer authenticator)
{
    g_autofree Attempt *attempt = data;
    g_autoptr(ClnAccess) access = cln_authenticator_access(authenticator);
    const ClnUser *user = cln_access_find(access, attempt->name);
    gboolean has_password = user && user->secret_kind != CLN_SECRET_LOCKED;
    const ClnUser *checked = has_password ? user : find_decoy(access);
    if (!checked || !password_matches(checked, attempt->password) || !has_password) {
        reject_attempt(attempt, user);
        return;
    }
    attempt->login->user = user;
    attempt->login->access = g_steal_pointer(&access);
    cln_connection_resume(attempt->login->connection);
}

/* Orders the queue of attempts, so that addresses with fewer recent failures go first. */
static int compare_attempts(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    const Attempt *a = left, *b = right;
    if (a->earlier_failures != b->earlier_failures)
        return a->earlier_failures < b->earlier_failures ? -1 : 1;
    return (a->started_at > b->started_at) - (a->started_at < b->started_at);
}

/* The authenticator */

ClnAuthenticator *cln_authenticator_new(ClnAccess *access)
{
    ClnAuthenticator *authenticator = g_new0(ClnAuthenticator, 1);
    g_mutex_init(&authenticator->mutex);
    authenticator->access = cln_access_ref(access);
    /* Hashing is slow by design, so a flood of logins must not get all the cores. */
    authenticator->pool = g_thread_pool_new(check_attempt, authenticator,
                                            (int)MAX(cln_usable_cores() / 4, 1), TRUE, NULL);
    g_thread_pool_set_sort_function(authenticator->pool, compare_attempts, NULL);
    return authenticator;
}

void cln_authenticator_free(ClnAuthenticator *authenticator)
{
    g_thread_pool_free(authenticator->pool, FALSE, TRUE);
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
    g_thread_pool_push(login->authenticator->pool, attempt, NULL);
}

void cln_login_refresh(ClnLogin *login)
{
    if (!login->user || login->access == g_atomic_pointer_get(&login->authenticator->access))
        return;
    g_autoptr(ClnAccess) access = cln_authenticator_access(login->authenticator);
    const ClnUser *user = cln_access_find(access, cln_bytes_of(login->user->name));
    gboolean is_unchanged = user && cln_user_same_secret(user, login->user);
    cln_login_clear(login);
    if (is_unchanged) {
        login->user = user;
        login->access = g_steal_pointer(&access);
    }
}

char *cln_login_describe(const ClnLogin *login)
{
    const char *address = cln_connection_peer_address(login->connection);
    return login->user
               ? g_strdup_printf("user %s at %s", CLN_QUOTE_TEXT(login->user->name), address)
               : g_strdup_printf("a client at %s", address);
}

gboolean cln_login_check(const ClnLogin *login, GError **error)
{
    return !cln_login_is_required(login) ||
           cln_invalid(error, "this connection has not logged in; call login first");
}

gboolean cln_login_authorize_keyspace(const ClnLogin *login, const ClnSchema *schema, ClnBytes name,
                                      GError **error)
{
    return cln_login_authorize(login, CLN_MAY_SEE, name, CLN_ABSENT, NULL) ||
           (login->user && cln_is_system_keyspace(schema, name)) ||
           cln_login_authorize(login, CLN_MAY_SEE, name, CLN_ABSENT, error);
}
