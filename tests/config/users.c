/* Java's properties format, and the two files of SimpleAuthenticator. */
#include <glib/gstdio.h>

#include "config/java-properties.h"
#include "config/secret.h"
#include "config/users.h"
#include "fixture.h"

#define SIMPLE "<Authenticator>SimpleAuthenticator</Authenticator>"
#define MD5 "5EBE2294ECD0E0F08EAB7690D2A6EE69"
#define HASH_TAIL "$salt$0123456789012345678901234567890123456789"

/* The format */

/* Returns "[key][value]" for each property, and then the diagnostics. */
static char *parse(ClnBytes text)
{
    g_autoptr(ClnReport) report = cln_report_new("f");
    g_autoptr(GPtrArray) properties = cln_java_properties_parse(text, report);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < properties->len; i++) {
        const ClnProperty *property = properties->pdata[i];
        if (property->value && !property->is_replaced)
            g_string_append_printf(out, "[%s][%s]", property->key, property->value);
    }
    for (int level = 0; level < CLN_SEVERITIES; level++) {
        g_autofree char *notes = cln_report_text(report, level);
        g_string_append(out, notes ? notes : "");
    }
    return g_string_free(out, FALSE);
}

static void test_format(void)
{
    static const char *const cases[][2] = {
        {"a=b", "[a][b]"},
        {" \ta : b\n\nc d\r\ne\re2==f=", "[a][b][c][d][e][][e2][=f=]"},
        {"\xef\xbb\xbf"
         "a=b \n",
         "[a][b ]"},
        {"# no\\\na=#b\n  ! caf\xe9\n", "[a][#b]"},
        {"Elvis\\ Presley=a\\=\\:\\\\\\t\\q", "[Elvis Presley][a=:\\\tq]"},
        {"a=b,\\\r\n   c,\\\n#d\\\\\ne=f\\", "[a][b,c,#d\\][e][f]"},
        {"\\u00e9=é\\uD83D\\uDE00\\\\u", "[é][é😀\\u]"},
        {"a=1\nb=2\na=3", "[b][2][a][3]f:3: this line replaces line 1, which has the same name"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = parse(cln_bytes_of(cases[i][0]));
        g_assert_cmpstr(found, ==, cases[i][1]);
    }
}

static void test_bad_lines(void)
{
    const struct {
        ClnBytes text;
        const char *note;
    } cases[] = {
        {BYTES("\na=caf\xe9"), "f:2: the line is not UTF-8"},
        {BYTES("\xff\xfe"
               "a\0=\0b\0"),
         "f:1: the line is not UTF-8"},
        {BYTES("a=b\0c"), "f:1: the line is not UTF-8"},
        {BYTES("a=c:\\users"), "f:1: \\u is not followed"},
        {BYTES("\\u12=b"), "f:1: \\u is not followed"},
        {BYTES("a=\\u0000"), "f:1: \\u is not followed"},
        {BYTES("a=\\uD83D"), "f:1: \\u is not followed"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = parse(cases[i].text);
        g_assert_true(g_str_has_prefix(found, cases[i].note));
    }
}

static void test_any_bytes(void)
{
    static const char *const pieces[] = {"\\", "\\", "u",  "\\u00e9", "\\uD83D", "0", "=",   ":",
                                         " ",  "\n", "\r", "#",       "é",       "a", "\xff"};
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (guint n = random_below(12); n--;)
            g_string_append(text, pieces[random_below(G_N_ELEMENTS(pieces))]);
        /* Without a NUL after it, so that a sanitizer sees any step past the end. */
        g_autofree char *exact = g_memdup2(text->str, MAX(text->len, 1));
        g_autofree char *found = parse(cln_bytes(exact, text->len));
        g_assert_true(g_utf8_validate(found, -1, NULL));
    }
}

/* The files */

static ClnConfig *load_users(const char *settings, const char *passwords, const char *grants)
{
    g_assert_true(g_file_set_contents_full("passwd.properties", passwords, -1, 0, 0600, NULL));
    g_assert_true(g_file_set_contents_full("access.properties", grants, -1, 0, 0600, NULL));
    g_autofree char *xml = g_strdup_printf(STORAGE(SIMPLE "%s" FAMILY("")), settings);
    ClnConfig *config = load(xml);
    cln_users_check_grants(config, config->schema);
    g_assert_no_errno(g_unlink("passwd.properties"));
    g_assert_no_errno(g_unlink("access.properties"));
    return config;
}

static void assert_secret(const ClnConfig *config, const char *name, ClnSecretKind kind,
                          const char *secret)
{
    const ClnUser *user = cln_access_find(config->access, cln_bytes_of(name));
    g_assert_null(config->unservable);
    g_assert_cmpint(user->secret_kind, ==, kind);
    g_assert_cmpstr(user->secret, ==, secret);
}

static void test_kinds_of_secret(void)
{
    g_autoptr(ClnConfig) unstated = load_users("", "a=$ecret$\nb=$6" HASH_TAIL " ", "K=a");
    assert_secret(unstated, "a", CLN_SECRET_PLAIN, "$ecret$");
    assert_secret(unstated, "b", CLN_SECRET_CRYPT, "$6" HASH_TAIL);
    g_autoptr(ClnConfig) plain = load_users("<PasswordMode>PLAIN</PasswordMode>", "a=" MD5, "K=a");
    assert_secret(plain, "a", CLN_SECRET_PLAIN, MD5);
    g_autoptr(ClnConfig) md5 =
        load_users("<PasswordMode>MD5</PasswordMode>", "a=" MD5 " \nb=$5" HASH_TAIL, "K=a");
    assert_secret(md5, "a", CLN_SECRET_MD5, "5ebe2294ecd0e0f08eab7690d2a6ee69");
    assert_secret(md5, "b", CLN_SECRET_CRYPT, "$5" HASH_TAIL);
}

static void test_doubtful_secrets(void)
{
    static const char *const cases[][4] = {
        {"", "a=$6" HASH_TAIL " # Ann", HASH_TAIL, "a hash with other text"},
        {"", "a=\"!\"", "a=", "such as quotes"},
        {"", "a=" MD5, MD5, "set PasswordMode to plain or md5"},
        {"<PasswordMode>md5</PasswordMode>", "a=hunter2", "hunter2", "neither 32 hex digits"},
        {"", "a=$zz" HASH_TAIL, HASH_TAIL, "does not know the hash"},
        {"", "a=" MD5 "  -", MD5, "a password or its digest"},
        {"", "a=SHA2-256(stdin)= " MD5 MD5, MD5, "a password or its digest"},
        {"", "a=0x" MD5, MD5, "a password or its digest"},
        {"", "a=\u00a0!", "a=", "such as quotes"},
        {"", "a=\u201c!\u201d", "a=", "such as quotes"},
        {"", "Mary Ann=hunter2", "hunter2", "a space comes before"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ClnConfig) config = load_users(cases[i][0], cases[i][1], "K=");
        assert_holds(config->unservable, "passwd.properties:1: ");
        assert_holds(config->unservable, cases[i][3]);
        assert_lacks(config->unservable, cases[i][2]);
    }
}

/* In the formats of other programs. Two are cut short. */
static const char *const foreign_hashes[] = {
    "$argon2id$v=19$m=65536,t=3,p=4$c2FsdHNhbHQ$RdescudvJCsgt3ub+b+dWRWJTmaaJObG",
    "$argon2i$v=19$m=4096,t=3,p=1$c2FsdHNhbHQ$",
    "$6$salt$",
    "$apr1$salt$Xxd1irWT9ycqoYxGFn4cb.",
    "$P$984478476IagS59wHZvyQMArzfx58u.",
    "$pbkdf2-sha256$29000$N2bMWZtzrg$FsrUjqIxhB0rYG2zKKsRBK0tEX3jFpq2QW1fbQeRBvc",
    "$newhash$c2FsdHNhbHQ$RdescudvJCsgt3ub+b+dWRWJTmaaJObG",
    "pbkdf2_sha256$600000$salt$RdescudvJCsgt3ub+b+dWRWJTmaaJObG=",
    "scrypt:32768:8:1$salt$0123456789abcdef0123456789abcdef",
    "SCRAM-SHA-256$4096:c2FsdA==$RdescudvJCsgt3ub:RdescudvJCsgt3ub",
    "md55ebe2294ecd0e0f08eab7690d2a6ee69",
    "{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=",
    "{CRYPT}abJnggxhB/yWI",
    "abJnggxhB/yWI",
    "'abJnggxhB/yWI'",
    "abJnggxhB/yWI # Ann",
    "abJnggxhB/yWI:19000:0:99999:7:::",
    "_J9..CCCCXBrJUJV154M",
};

static void test_no_hash_is_a_password(void)
{
    for (ClnPasswordMode mode = CLN_PASSWORDS_UNSTATED; mode <= CLN_PASSWORDS_MD5; mode++) {
        for (gsize i = 0; i < G_N_ELEMENTS(foreign_hashes); i++) {
            ClnSecretClass reading = cln_secret_classify(foreign_hashes[i], mode);
            if (!reading.refusal || reading.kind != CLN_SECRET_LOCKED)
                g_error("taken in the mode %d: %s", (int)mode, foreign_hashes[i]);
        }
    }
    g_assert_nonnull(cln_secret_classify(MD5 "01234567", CLN_PASSWORDS_UNSTATED).refusal);
    g_assert_nonnull(cln_secret_classify(MD5 MD5, CLN_PASSWORDS_UNSTATED).refusal);
}

static void test_passwords_stay_passwords(void)
{
    static const char *const always[] = {
        "$uper$ecret",   "pa$$word", "{brace}",       "_underscore", "shadow:pass",
        "Administrator", "yes!",     "correct horse", "pa$1$word",   "shadow:runner12345678"};
    static const char *const if_plain[] = {"correcthorses", "Whatever12346", "!hunter2", MD5 MD5};
    for (gsize i = 0; i < G_N_ELEMENTS(always); i++)
        g_assert_cmpint(cln_secret_classify(always[i], CLN_PASSWORDS_UNSTATED).kind, ==,
                        CLN_SECRET_PLAIN);
    for (gsize i = 0; i < G_N_ELEMENTS(if_plain); i++) {
        g_assert_cmpint(cln_secret_classify(if_plain[i], CLN_PASSWORDS_PLAIN).kind, ==,
                        CLN_SECRET_PLAIN);
        g_assert_cmpint(cln_secret_classify(if_plain[i], CLN_PASSWORDS_UNSTATED).kind, ==,
                        CLN_SECRET_LOCKED);
    }
}

static void test_locks(void)
{
    static const char *const locks[] = {"!",
                                        "!!",
                                        "*",
                                        "!*",
                                        "*LK*",
                                        "! # left in May",
                                        "!$6" HASH_TAIL,
                                        "*LK*$6" HASH_TAIL,
                                        "!" MD5,
                                        "!abJnggxhB/yWI"};
    for (ClnPasswordMode mode = CLN_PASSWORDS_UNSTATED; mode <= CLN_PASSWORDS_MD5; mode++) {
        for (gsize i = 0; i < G_N_ELEMENTS(locks); i++) {
            ClnSecretClass reading = cln_secret_classify(locks[i], mode);
            g_assert_cmpint(reading.kind, ==, CLN_SECRET_LOCKED);
            g_assert_null(reading.refusal);
            g_assert_null(reading.warning);
        }
    }
}

static void test_warnings(void)
{
    static const char *const cases[][3] = {
        {"a=x\nhunter2", "K=a", "passwd.properties:2: the line is ignored"},
        {"a=\"hunter2\"", "K=a", "the quotes are part of the password"},
        {"a=hunter2 ", "K=a", "passwd.properties:1: the space at the end"},
        {"a=x", "\nK=a,b", "access.properties:2: user 2 of the line has no password"},
        {"a=x", "k=a", "there is no \"k\"; letter case matters"},
        {"a=x", "\nL=a", "access.properties:2: the line matches no keyspace: there is no \"L\""},
        {"a=x", "L.F.<ro>=a", "there is no \"L\""},
        {"a=x", "K.F=a", "for a family, write Keyspace.Family.<rw>"},
        {"a=x", "K.G.<rw>=a", "matches no column family: keyspace \"K\" has no \"G\""},
        {"a=x", "K.f.<ro>=a", "has no \"f\"; letter case matters"},
        {"a=!hunter2", "K=a\nK.F.<ro>=a\nsystem=a\n<modify-keyspaces>=a", "locks the user"},
        {"a=x", "K.<all>=a", "\"K.<all>\" is ignored"},
        {"a=x", "# nobody", "access.properties: it names nobody"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ClnConfig) config = load_users("", cases[i][0], cases[i][1]);
        g_assert_cmpuint(config->warnings->len, ==, 1);
        g_assert_cmpuint(config->access->users->len, ==, 1);
        assert_holds(config->warnings->pdata[0], cases[i][2]);
        assert_lacks(config->warnings->pdata[0], "hunter2");
    }
    g_autoptr(ClnConfig) two_users = load_users("", "a=x\nA=!", "K=a");
    assert_holds(two_users->warnings->pdata[0], "line 2 does not lock this user");
}

static guint rights_of(const ClnUser *user, const char *keyspace, const char *family)
{
    guint rights = 0;
    for (guint right = CLN_MAY_SEE; right <= CLN_MAY_ALTER_KEYSPACE; right <<= 1) {
        if (cln_user_check(user, right, cln_bytes_of(keyspace), cln_bytes_of(family), NULL))
            rights |= right;
    }
    return rights;
}

static void test_rights(void)
{
    enum {
        SEE = CLN_MAY_SEE,
        ADMIN = SEE | CLN_MAY_ALTER_FAMILIES | CLN_MAY_ALTER_KEYSPACE,
    };
    static const struct {
        const char *line;
        guint over_family, over_sibling, elsewhere;
    } cases[] = {
        {"K = b , a,", CLN_MAY_DO_ALL, CLN_MAY_DO_ALL},
        {"K=b"},
        {"K.F=a"},
        {"K.<ro>=a", SEE, SEE},
        {"K.<rw>=a", SEE | CLN_MAY_ALTER_FAMILIES, SEE | CLN_MAY_ALTER_FAMILIES},
        {"K.F.<RO>=a", SEE | CLN_MAY_READ, SEE},
        {"K.F.<rw>=a", SEE | CLN_MAY_READ | CLN_MAY_WRITE, SEE},
        {"<modify-keyspaces>=a", ADMIN, ADMIN, ADMIN},
        {"=a"},
        {".<rw>=a"},
        {"K..<rw>=a", SEE, SEE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ClnConfig) config = load_users("", "a=x\nb=y", cases[i].line);
        const ClnUser *user = cln_access_find(config->access, BYTES("a"));
        g_assert_cmpuint(rights_of(user, "K", "F"), ==, cases[i].over_family);
        g_assert_cmpuint(rights_of(user, "K", "G"), ==, cases[i].over_sibling);
        g_assert_cmpuint(rights_of(user, "L", "F"), ==, cases[i].elsewhere);
    }
}

/* For every pair of lines, a user keeps exactly the rights that both give. */
static void test_restriction(void)
{
    static const char *const lines[] = {
        "K=",         "K=a",        "L=a",        "K.<rw>=a",
        "K.F.<ro>=a", "K.F.<rw>=a", "K.G.<rw>=a", "<modify-keyspaces>=a"};
    static const char *const places[][2] = {
        {"K", "F"}, {"K", "G"}, {"K", "H"}, {"L", "F"}, {"M", "F"}};
    const gsize count = G_N_ELEMENTS(lines);
    for (gsize pair = 0; pair < count * count; pair++) {
        g_autoptr(ClnConfig) before = load_users("", "a=x", lines[pair / count]);
        g_autoptr(ClnConfig) limit = load_users("", "a=x\nb=y", lines[pair % count]);
        g_autoptr(ClnAccess) rest = cln_access_restrict(before->access, limit->access);
        const ClnAccess *after = rest ? rest : before->access;
        gboolean has_lost = FALSE;
        for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
            guint had = rights_of(before->access->users->pdata[0], places[i][0], places[i][1]);
            guint may = rights_of(limit->access->users->pdata[0], places[i][0], places[i][1]);
            g_assert_cmpuint(rights_of(after->users->pdata[0], places[i][0], places[i][1]), ==,
                             had & may);
            has_lost |= (had & ~may) != 0;
        }
        g_assert_cmpuint(after->users->len, ==, 1);
        g_assert_cmpint(rest != NULL, ==, has_lost);
    }
}

static void test_files_without_authenticator(void)
{
    g_autoptr(ClnConfig) forgotten = load(STORAGE("<AccessFile>a</AccessFile>"));
    assert_holds(forgotten->unservable, "AccessFile protects nothing by itself");
    g_autoptr(ClnConfig) open =
        load(STORAGE("<AccessFile>a</AccessFile><Authenticator>AllowAll</Authenticator>"));
    g_assert_null(open->unservable);
    g_assert_null(open->access);
}

void add_user_tests(void)
{
    g_test_add_func("/config/properties/format", test_format);
    g_test_add_func("/config/properties/bad-lines", test_bad_lines);
    g_test_add_func("/config/properties/any-bytes", test_any_bytes);
    g_test_add_func("/config/users/kinds-of-secret", test_kinds_of_secret);
    g_test_add_func("/config/users/doubtful-secrets", test_doubtful_secrets);
    g_test_add_func("/config/users/no-hash-is-a-password", test_no_hash_is_a_password);
    g_test_add_func("/config/users/passwords-stay-passwords", test_passwords_stay_passwords);
    g_test_add_func("/config/users/locks", test_locks);
    g_test_add_func("/config/users/restriction", test_restriction);
    g_test_add_func("/config/users/warnings", test_warnings);
    g_test_add_func("/config/users/rights", test_rights);
    g_test_add_func("/config/users/files-without-authenticator", test_files_without_authenticator);
}
