#include "config/secret.h"

#include <crypt.h>

#define MAKE_A_HASH "\"openssl passwd -6\""

/* $method$salt$hash, with or without parameters. */
#define CRYPT "\\$[0-9a-z]{1,4}[$,].+\\$[./0-9A-Za-z]{22,}"

/* Matches a hash that names its algorithm, anywhere in the text. */
/* clang-format off */
#define NAMED_HASH                                                                                 \
    CRYPT                                                                                          \
    /* The modular crypt format and its successors, such as Argon2, even where cut short. */       \
    "|(^|\\W)\\$(1|2[abxy]?|[3-9]|g?y|md5|sha1|apr1|argon2(i|d|id)|scrypt|pbkdf2[-\\w]*)[$,]."            \
    "|\\$[-\\w]{1,32}\\$\\S*[-./+=\\w]{20}"                                                        \
    /* Django, Werkzeug, PostgreSQL and Jetty. */                                                  \
    "|^(?i:argon2|bcrypt|crypt|md5|obf|pbkdf2|scram|scrypt|sha)(i|d|id|[-_\\d][-\\w]*)?[$:]\\S{12}"                 \
    "|^md5[[:xdigit:]]{32}$"                                                                       \
    /* LDAP, Dovecot and Spring, as in {SSHA}... */                                                \
    "|^\\{[-.@\\w]+\\}\\S{12}"                                                                     \
    /* BSDi's extended DES. */                                                                     \
    "|^_[./0-9A-Za-z]{18}[.26AEIMQUYcgkosw]$"
/* clang-format on */

/* The last of the 13 characters holds only four bits, so it is one of 16. */
#define TRADITIONAL_CRYPT "^[./0-9A-Za-z]{12}[.26AEIMQUYcgkosw]$"
#define WORD_AND_NUMBER "^[A-Z]?[a-z]*[0-9]*$"

#define MD5 "^[[:xdigit:]]{32}$"
/* A digest of MD5 or SHA, with whatever md5sum and its like print around it. */
#define DIGEST "(^|\\W|0x)([[:xdigit:]]{8}){4,16}($|\\W)"

/* Quotes, and spaces and invisible characters that come with pasted text. */
#define WRAPPING "[\"'\\p{Pi}\\p{Pf}\\p{Z}\\p{Cf}]"

/* The prefixes with which /etc/shadow locks an account, alone or before a hash. */
#define LOCK "^[!*]+(LK\\*)?"

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, 0, 0);
}

static ClnSecretClass refuse(const char *why)
{
    return (ClnSecretClass){CLN_SECRET_LOCKED, why};
}

/* Classifies a text that starts with "!" or "*". */
static ClnSecretClass classify_lock_prefixed(const char *text, ClnPasswordMode mode)
{
    const char *rest = text + strspn(text, "!*");
    if (mode == CLN_PASSWORDS_MD5 || matches(LOCK "($|[\\s:])", text) ||
        matches(NAMED_HASH "|" TRADITIONAL_CRYPT "|" DIGEST, rest))
        return (ClnSecretClass){CLN_SECRET_LOCKED};
    if (mode == CLN_PASSWORDS_PLAIN)
        return (ClnSecretClass){
            CLN_SECRET_PLAIN,
            .warning =
                "the \"!\" or \"*\" is part of the password; to lock the user, write \"!\" alone"};
    return (ClnSecretClass){
        CLN_SECRET_LOCKED,
        .warning = "the \"!\" or \"*\" locks the user; if it starts a password, set PasswordMode "
                   "to plain, or else write \"!\" alone"};
}

static ClnSecretClass classify(const char *text, ClnPasswordMode mode)
{
    if (*text == '!' || *text == '*')
        return classify_lock_prefixed(text, mode);
    if (matches("^" CRYPT "$", text))
        return crypt_checksalt(text) == CRYPT_SALT_INVALID
                   ? refuse("this system's crypt(3) does not know the hash; make one "
                            "with " MAKE_A_HASH)
                   : (ClnSecretClass){CLN_SECRET_CRYPT};
    if (matches(NAMED_HASH, text))
        return refuse("this is a hash that the server cannot check, or a hash with other text; "
                      "write only one from " MAKE_A_HASH ", or \"!\" to lock the user");
    if (mode == CLN_PASSWORDS_MD5)
        return matches(MD5, text) ? (ClnSecretClass){CLN_SECRET_MD5}
                                  : refuse("PasswordMode is md5, but this is neither 32 hex digits "
                                           "nor a crypt(3) hash");
    if (matches(TRADITIONAL_CRYPT, text) &&
        !(mode == CLN_PASSWORDS_PLAIN && matches(WORD_AND_NUMBER, text)))
        return refuse("these 13 characters may be a password or a traditional crypt hash; replace "
                      "them with the password's hash from " MAKE_A_HASH);
    if (mode == CLN_PASSWORDS_UNSTATED && matches(MD5, text))
        return refuse(
            "32 hex digits may be a password or its MD5; set PasswordMode to plain or md5");
    if (mode == CLN_PASSWORDS_UNSTATED && matches(DIGEST, text))
        return refuse("these hex digits may be a password or its digest; set PasswordMode to "
                      "plain, or replace them with a hash from " MAKE_A_HASH);
    return (ClnSecretClass){CLN_SECRET_PLAIN};
}

ClnSecretClass cln_secret_classify(const char *text, ClnPasswordMode mode)
{
    ClnSecretClass result = classify(text, mode);
    if (result.kind != CLN_SECRET_PLAIN)
        return result;
    /* The file format has no quoting, trailing comments or further fields. A lock or a hash that
     * was written with any of those would become a plain password, so strip them and look again. */
    g_autoptr(GRegex) wrapping =
        g_regex_new("^" WRAPPING "+|" WRAPPING "*(\\s+#.*|:.*)?$", 0, 0, NULL);
    g_autofree char *inner = g_regex_replace_literal(wrapping, text, -1, 0, "", 0, NULL);
    if (inner && classify(inner, mode).kind != CLN_SECRET_PLAIN)
        return refuse(
            "this is a lock or a hash with other text, such as quotes or a comment; remove "
            "that text");
    if (matches("^\".*\"$|^'.*'$", text))
        result.warning = "the quotes are part of the password";
    return result;
}
