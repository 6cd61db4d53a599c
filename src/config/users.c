#include "config/users.h"

#include <crypt.h>
#include <sys/stat.h>

#include "config/file.h"
#include "config/properties.h"

#define unservable(report, ...) cln_report_add((report), CLN_NOTE_UNSERVABLE, __VA_ARGS__)

enum {
    MD5_DIGITS = 32,
};

typedef struct {
    const ClnConfig *config;
    ClnAccess *access;
    ClnReport *report; /* of the file at hand */
} Reading;

/* Passwords. A slip can put one where the name should be, so no note quotes either. */

static gboolean looks_like_md5(const char *text)
{
    return strlen(text) == MD5_DIGITS && strspn(text, G_CSET_DIGITS "abcdefABCDEF") == MD5_DIGITS;
}

/* $method$salt$hash, with or without parameters. */
#define CRYPT_PATTERN "\\$[0-9a-z]{1,4}[$,].+\\$[./0-9A-Za-z]{22,}"

static gboolean looks_like_crypt(const char *text)
{
    return g_regex_match_simple("^" CRYPT_PATTERN "$", text, 0, 0);
}

/* As /etc/shadow locks an account, or a hash with a remark. */
static gboolean looks_locked(const char *text)
{
    return g_regex_match_simple("^[*!]{1,2}$|" CRYPT_PATTERN, text, 0, 0);
}

static void read_password(const ClnProperty *entry, Reading *reading)
{
    ClnPasswordMode mode = reading->config->password_mode;
    ClnReport *report = reading->report;
    g_autofree char *bare = g_strchomp(g_strdup(entry->value));
    if (!*entry->key || !*bare) {
        cln_report_warning(report, entry->line, "the line is ignored; write name=password");
    } else if (entry->is_split_at_space && strchr(bare, '=')) {
        /* Java would take the first word for the name, and all the rest for the password. */
        unservable(report, entry->line,
                   "a space comes before the \"=\"; in a name, write it as \"\\ \"");
    } else if (looks_like_crypt(bare)) {
        /* Taking it for a password would let in whoever has seen the file. */
        if (crypt_checksalt(bare) == CRYPT_SALT_INVALID)
            unservable(report, entry->line,
                       "this system's crypt(3) does not know the hash; make one with "
                       "\"openssl passwd -6\"");
        cln_access_add_user(reading->access, entry->key, CLN_SECRET_CRYPT, bare);
    } else if (mode == CLN_PASSWORDS_UNSTATED && looks_locked(bare)) {
        unservable(report, entry->line,
                   "a mark such as \"*\", or a hash with other text, would be the password itself; "
                   "remove the line to lock a user, or set PasswordMode to plain");
    } else if (mode == CLN_PASSWORDS_UNSTATED && looks_like_md5(bare)) {
        unservable(report, entry->line,
                   "32 hex digits may be a password or its MD5; set PasswordMode to plain or md5");
    } else if (mode == CLN_PASSWORDS_MD5) {
        if (!looks_like_md5(bare))
            unservable(
                report, entry->line,
                "PasswordMode is md5, but this is neither 32 hex digits nor a crypt(3) hash");
        g_autofree char *digits = g_ascii_strdown(bare, -1);
        cln_access_add_user(reading->access, entry->key, CLN_SECRET_MD5, digits);
    } else {
        if (strlen(bare) != strlen(entry->value))
            cln_report_warning(report, entry->line,
                               "the space at the end of the line is part of the password");
        cln_access_add_user(reading->access, entry->key, CLN_SECRET_PLAIN, entry->value);
    }
}

static void review_permissions(const char *path, ClnReport *report)
{
    struct stat status;
    if (!stat(path, &status) && status.st_mode & (S_IROTH | S_IWOTH))
        cln_report_warning(report, CLN_WHOLE_FILE,
                           "%s is open to every user of this machine; run \"chmod o-rw\" on it",
                           path);
}

/* Rights */

typedef struct {
    ClnBytes keyspace, family;
    guint rights; /* 0 for a key of no known form */
} Scope;

/* The forms with <...> are those of SimpleAuthority in Cassandra 0.7 to 1.1. There a right over a
 * keyspace concerned its list of families, and not their data. */
static Scope parse_scope(const char *key)
{
    if (!g_ascii_strcasecmp(key, "<modify-keyspaces>"))
        return (Scope){.rights = CLN_MAY_SHAPE | CLN_MAY_OWN};
    if (!strchr(key, '<'))
        return (Scope){cln_bytes_of(key), .rights = *key ? CLN_MAY_DO_ALL : 0};
    const char *first = strchr(key, '.'), *last = strrchr(key, '.');
    gboolean writes = last && !g_ascii_strcasecmp(last, ".<rw>");
    if (!last || (!writes && g_ascii_strcasecmp(last, ".<ro>") != 0))
        return (Scope){0};
    ClnBytes keyspace = cln_bytes(key, (gsize)(first - key));
    if (first == last)
        return (Scope){keyspace, .rights = writes ? CLN_MAY_SHAPE : CLN_MAY_SEE};
    return (Scope){keyspace, cln_bytes(first + 1, (gsize)(last - first - 1)),
                   CLN_MAY_READ | (writes ? CLN_MAY_WRITE : 0)};
}

/* One that the file lacks may yet be made by a client, so only a near miss is worth a word. */
static void review_keyspace(ClnBytes name, guint line, const Reading *reading)
{
    const ClnSchema *schema = reading->config->schema;
    if (!name.data || cln_schema_find(schema, name, NULL))
        return;
    for (guint i = 0; i < schema->keyspaces->len; i++) {
        const char *known = ((ClnKeyspace *)schema->keyspaces->pdata[i])->name;
        if (strlen(known) == name.len &&
            !g_ascii_strncasecmp(known, (const char *)name.data, name.len))
            cln_report_warning(reading->report, line,
                               "%s is not the keyspace \"%s\": letter case matters",
                               CLN_QUOTE(name), known);
    }
}

static void read_grant(const ClnProperty *entry, Reading *reading)
{
    Scope scope = parse_scope(entry->key);
    if (!scope.rights) {
        cln_report_warning(reading->report, entry->line,
                           "%s is ignored; write Keyspace, Keyspace.Family.<ro>, "
                           "Keyspace.Family.<rw> or <modify-keyspaces>",
                           CLN_QUOTE_TEXT(entry->key));
        return;
    }
    review_keyspace(scope.keyspace, entry->line, reading);
    /* Not quoted: where the two files are swapped, the names are passwords. */
    g_auto(GStrv) names = g_strsplit(entry->value, ",", -1);
    for (char **name = names; *name; name++) {
        ClnUser *user = cln_access_find(reading->access, cln_bytes_of(g_strstrip(*name)));
        if (user)
            cln_user_grant(user, scope.keyspace, scope.family, scope.rights);
        else if (**name)
            cln_report_warning(reading->report, entry->line,
                               "user %d of the line has no password, and cannot log in",
                               (int)(name - names) + 1);
    }
}

/* The files */

static gboolean read_file(const char *setting, const char *path,
                          void (*read)(const ClnProperty *entry, Reading *reading), Reading reading)
{
    ClnReport *main_report = reading.report;
    g_autoptr(GError) error = NULL;
    g_auto(ClnBuffer) text = {0};
    if (!cln_file_read(path, &text, &error)) {
        unservable(main_report, reading.config->authenticator_line,
                   "SimpleAuthenticator needs %s: %s; put it there, or set %s", path,
                   error->message, setting);
        return FALSE;
    }
    g_autoptr(ClnReport) of_file = reading.report = cln_report_new(path);
    g_autoptr(GPtrArray) entries = cln_properties_parse(cln_buffer_bytes(&text), of_file);
    for (guint i = 0; i < entries->len; i++)
        read(entries->pdata[i], &reading);
    if (!entries->len)
        cln_report_warning(of_file, CLN_WHOLE_FILE, "it names nobody, so nobody can use any data");
    cln_report_include(main_report, of_file);
    return TRUE;
}

ClnAccess *cln_users_read(const ClnConfig *config, ClnReport *report)
{
    Reading reading = {config, cln_access_new(), report};
    if (read_file("PasswordFile", config->password_file, read_password, reading)) {
        review_permissions(config->password_file, report);
        read_file("AccessFile", config->access_file, read_grant, reading);
    }
    return reading.access;
}
