/* credentials.h: the flags with which the project's own programs log in and use TLS. */
#ifndef CLN_CLIENT_CREDENTIALS_H
#define CLN_CLIENT_CREDENTIALS_H

#include <colonnade/client.h>

/* All zeros asks for neither a login nor TLS. */
typedef struct {
    char *user, *password_file;
    gboolean wants_tls;
    char *ca_file, *certificate_file, *key_file;
    /* For a program with two servers: the prefix of this server's flags, such as "from-", and an
     * environment variable that is tried before COLONNADE_PASSWORD. Both are borrowed, and may be
     * NULL. */
    const char *prefix, *variable;

    /* From cln_credentials_load. Each is NULL unless the flags ask for it. */
    char *password;
    ClnClientTls *tls;
} ClnCredentials;

/* Rows for an array of GOptionEntry. No flag takes a password, because any user could see it in the
 * list of processes. */
#define CLN_CREDENTIALS_FLAG_COUNT 6
/* clang-format off */
#define CLN_CREDENTIALS_FLAGS(to) \
    {"user", 'u', 0, G_OPTION_ARG_FILENAME, &(to)->user, \
     "Log in, with the password in $COLONNADE_PASSWORD or typed", "NAME"}, \
    {"password-file", 0, 0, G_OPTION_ARG_FILENAME, &(to)->password_file, \
     "Take the password from this file's first line", "FILE"}, \
    {"tls", 0, 0, G_OPTION_ARG_NONE, &(to)->wants_tls, \
     "Use TLS, and trust the system's authorities", NULL}, \
    {"tls-ca", 0, 0, G_OPTION_ARG_FILENAME, &(to)->ca_file, \
     "Use TLS, and trust only the certificates in this file", "FILE"}, \
    {"tls-cert", 0, 0, G_OPTION_ARG_FILENAME, &(to)->certificate_file, \
     "Use TLS, and show the server this certificate", "FILE"}, \
    {"tls-key", 0, 0, G_OPTION_ARG_FILENAME, &(to)->key_file, \
     "Its key, if not in the same file", "FILE"}
/* clang-format on */

/* Reads the files that the flags name, and may ask for the password at the terminal. */
gboolean cln_credentials_load(ClnCredentials *credentials, GError **error);
void cln_credentials_clear(ClnCredentials *credentials);

#endif
