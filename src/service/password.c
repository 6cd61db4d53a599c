#include "service/password.h"

#include <crypt.h>
#include <openssl/crypto.h>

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

gboolean cln_password_matches(const ClnUser *user, ClnBytes password)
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
