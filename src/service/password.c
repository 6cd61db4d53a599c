#include "service/password.h"

#include <crypt.h>
#include <openssl/crypto.h>

/* Compares digests, which have one length, so that not even the secret's length shows. */
static gboolean is_same(ClnBytes offered, const char *secret)
{
    g_autofree char *a = g_compute_checksum_for_data(G_CHECKSUM_SHA256, offered.data, offered.len);
    g_autofree char *b = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    return !CRYPTO_memcmp(a, b, strlen(b));
}

static gboolean matches_crypt(const char *secret, ClnBytes password)
{
    if (password.len >= CRYPT_MAX_PASSPHRASE_SIZE || memchr(password.data, 0, password.len))
        return FALSE;
    g_autofree struct crypt_data *room = g_new0(struct crypt_data, 1);
    memcpy(room->input, password.data, password.len);
    const char *hash = crypt_rn(room->input, secret, room, sizeof *room);
    gboolean matches = hash && is_same(cln_bytes_of(hash), secret);
    OPENSSL_cleanse(room, sizeof *room);
    return matches;
}

gboolean cln_password_matches(const ClnUser *user, ClnBytes password)
{
    if (user->secret_kind == CLN_SECRET_LOCKED)
        return FALSE;
    if (user->secret_kind == CLN_SECRET_CRYPT)
        return matches_crypt(user->secret, password);
    if (user->secret_kind == CLN_SECRET_PLAIN)
        return is_same(password, user->secret);
    g_autofree char *md5 = g_compute_checksum_for_data(G_CHECKSUM_MD5, password.data, password.len);
    return is_same(cln_bytes_of(md5), user->secret);
}
