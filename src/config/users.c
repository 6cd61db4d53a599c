#include "config/users.h"

#include <sys/stat.h>

#include "config/file.h"
#include "config/java-properties.h"
#include "config/secret.h"
#include "model/system.h"

typedef struct {
    const ClnConfig *config;
    ClnAccess *access;
    ClnReport *report; /* of the file that is being read */
    GHashTable *locks; /* the password file's entries that lock a user, by case-folded name */
} Loader;

/* Passwords. A password may be where the name should be, so diagnostics quote neither. */

static void list_locks(const GPtrArray *entries, const Loader *loader)
{
    for (guint i = 0; i < entries->len; i++) {
        ClnProperty *entry = entries->pdata[i];
        g_autofree char *bare = g_strchomp(g_strdup(entry->value ? entry->value : ""));
        ClnSecretClass secret = cln_secret_classify(bare, loader->config->password_mode);
        if (secret.kind == CLN_SECRET_LOCKED && !secret.refusal)
            g_hash_table_replace(loader->locks, g_utf8_casefold(entry->key, -1), entry);
    }
}

/* Refuses a password for a user whom another line locks. */
static gboolean check_not_locked(const ClnProperty *entry, const Loader *loader)
{
    g_autofree char *folded = g_utf8_casefold(entry->key, -1);
    const ClnProperty *lock = g_hash_table_lookup(loader->locks, folded);
    if (lock && g_str_equal(lock->key, entry->key)) {
        cln_report_unservable(
            loader->report, entry->line,
            "line %u locks the user, and this line gives a password; remove one of them",
            lock->line);
        return FALSE;
    }
    if (lock)
        cln_report_warning(loader->report, entry->line,
                           "line %u does not lock this user, because letter case matters",
                           lock->line);
    return TRUE;
}

static void read_password(const ClnProperty *entry, const Loader *loader)
{
    ClnReport *report = loader->report;
    g_autofree char *bare = g_strchomp(g_strdup(entry->value));
    if (!*entry->key || !*bare) {
        cln_report_warning(report, entry->line, "the line is ignored; write name=password");
        return;
    }
    if (entry->is_split_at_space && strchr(bare, '=')) {
        /* Java would take the first word for the name, and all the rest for the password. */
        cln_report_unservable(report, entry->line,
                              "a space comes before the \"=\"; in a name, write it as \"\\ \"");
        return;
    }
    ClnSecretClass secret = cln_secret_classify(bare, loader->config->password_mode);
    if (secret.kind != CLN_SECRET_LOCKED && !check_not_locked(entry, loader))
        secret.kind = CLN_SECRET_LOCKED;
    gboolean is_plain = secret.kind == CLN_SECRET_PLAIN;
    if (secret.refusal)
        cln_report_unservable(report, entry->line, "%s", secret.refusal);
    if (secret.warning)
        cln_report_warning(report, entry->line, "%s", secret.warning);
    if (is_plain && strlen(bare) != strlen(entry->value))
        cln_report_warning(report, entry->line,
                           "the space at the end of the line is part of the password");
    g_autofree char *md5 = secret.kind == CLN_SECRET_MD5 ? g_ascii_strdown(bare, -1) : NULL;
    cln_access_add_user(loader->access, entry->key, secret.kind,
                        is_plain ? entry->value
                        : md5    ? md5
                                 : bare);
}

/* Rights */

typedef struct {
    ClnBytes keyspace, family;
    guint rights; /* 0 if the key is malformed */
} Resource;

/* Parses a key of access.properties. The forms with <...> are those of SimpleAuthority in Cassandra
 * 0.7 to 1.1, where a right on a keyspace covered its list of families, and not their data. */
static Resource parse_resource(const char *key)
{
    if (!g_ascii_strcasecmp(key, "<modify-keyspaces>"))
        return (Resource){.rights = CLN_MAY_ALTER_FAMILIES | CLN_MAY_ALTER_KEYSPACE};
    if (!strchr(key, '<'))
        return (Resource){cln_bytes_of(key), .rights = *key ? CLN_MAY_DO_ALL : 0};
    const char *first = strchr(key, '.'), *last = strrchr(key, '.');
    gboolean writes = last && !g_ascii_strcasecmp(last, ".<rw>");
    if (!last || (!writes && g_ascii_strcasecmp(last, ".<ro>") != 0))
        return (Resource){0};
    ClnBytes keyspace = cln_bytes(key, (gsize)(first - key));
    if (first == last)
        return (Resource){keyspace, .rights = writes ? CLN_MAY_ALTER_FAMILIES : CLN_MAY_SEE};
    return (Resource){keyspace, cln_bytes(first + 1, (gsize)(last - first - 1)),
                      CLN_MAY_READ | (writes ? CLN_MAY_WRITE : 0)};
}

static void read_grant(const ClnProperty *entry, const Loader *loader)
{
    Resource resource = parse_resource(entry->key);
    if (!resource.rights) {
        cln_report_warning(loader->report, entry->line,
                           "%s is ignored; write Keyspace, Keyspace.Family.<ro>, "
                           "Keyspace.Family.<rw> or <modify-keyspaces>",
                           CLN_QUOTE_TEXT(entry->key));
        return;
    }
    /* The warning does not quote the names: if the two files were swapped, they are passwords. */
    g_auto(GStrv) names = g_strsplit(entry->value, ",", -1);
    for (char **name = names; *name; name++) {
        ClnUser *user = cln_access_find(loader->access, cln_bytes_of(g_strstrip(*name)));
        if (user)
            cln_user_grant(user, resource.keyspace, resource.family, resource.rights);
        else if (**name)
            cln_report_warning(loader->report, entry->line,
                               "user %d of the line has no password in %s, and cannot log in",
                               (int)(name - names) + 1, loader->config->password_file);
    }
}

/* Names that match nothing */

static const char *case_hint(const ClnTrie *by_name, ClnBytes name)
{
    return cln_trie_find_ignoring_case(by_name, name) ? "; letter case matters" : "";
}

static const char *keyspace_hint(const ClnSchema *schema, ClnBytes name)
{
    const char *hint = case_hint(schema->keyspaces, name);
    if (!*hint && memchr(name.data, '.', name.len))
        return "; for a family, write Keyspace.Family.<rw>";
    return hint;
}

static void check_resource(const ClnProperty *entry, const ClnSchema *schema, ClnReport *report)
{
    Resource resource = parse_resource(entry->key);
    if (entry->is_replaced || !resource.rights || !resource.keyspace.data ||
        cln_is_system_keyspace(schema, resource.keyspace))
        return;
    const ClnKeyspace *keyspace = cln_schema_find(schema, resource.keyspace, NULL);
    if (!keyspace)
        cln_report_warning(report, entry->line, "the line matches no keyspace: there is no %s%s",
                           CLN_QUOTE(resource.keyspace), keyspace_hint(schema, resource.keyspace));
    else if (resource.family.data && !cln_keyspace_find(keyspace, resource.family, NULL))
        cln_report_warning(report, entry->line,
                           "the line matches no column family: keyspace \"%s\" has no %s%s",
                           keyspace->name, CLN_QUOTE(resource.family),
                           case_hint(keyspace->families, resource.family));
}

void cln_users_check_grants(ClnConfig *config, const ClnSchema *schema)
{
    g_autoptr(ClnReport) report = cln_report_new(config->access_file);
    for (guint i = 0; config->grants && i < config->grants->len; i++)
        check_resource(config->grants->pdata[i], schema, report);
    g_ptr_array_extend_and_steal(config->warnings, cln_report_lines(report, CLN_SEVERITY_WARNING));
}

/* The files */

/* Returns the file's entries for the caller to free, or NULL where it cannot be read. */
static GPtrArray *read_file(const char *setting, const char *path,
                            void (*read)(const ClnProperty *entry, const Loader *loader),
                            Loader loader)
{
    ClnReport *main_report = loader.report;
    g_autoptr(GError) error = NULL;
    g_auto(ClnBuffer) text = {0};
    if (!cln_config_read_file(path, &text, &error)) {
        cln_report_unservable(main_report, loader.config->authenticator_line,
                              "SimpleAuthenticator needs %s: %s; put it there, or set %s", path,
                              error->message, setting);
        return NULL;
    }
    g_autoptr(ClnReport) file_report = loader.report = cln_report_new(path);
    GPtrArray *entries = cln_java_properties_parse(cln_buffer_bytes(&text), file_report);
    if (loader.locks)
        list_locks(entries, &loader);
    for (guint i = 0; i < entries->len; i++) {
        const ClnProperty *entry = entries->pdata[i];
        if (entry->value && !entry->is_replaced)
            read(entry, &loader);
    }
    if (!entries->len)
        cln_report_warning(file_report, CLN_WHOLE_FILE,
                           "it names nobody, so nobody can use any data");
    cln_report_include(main_report, file_report);
    return entries;
}

static gboolean read_passwords(Loader loader)
{
    g_autoptr(GHashTable) locks = loader.locks =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) entries =
        read_file("PasswordFile", loader.config->password_file, read_password, loader);
    return entries != NULL;
}

static GPtrArray *read_grants(Loader loader)
{
    return read_file("AccessFile", loader.config->access_file, read_grant, loader);
}

static void check_permissions(const char *path, mode_t unsafe, ClnReport *report)
{
    struct stat status;
    if (!stat(path, &status) && status.st_mode & unsafe)
        cln_report_warning(report, CLN_WHOLE_FILE,
                           "%s is open to every user of this machine; run \"chmod o-rw\" on it",
                           path);
}

void cln_users_read(ClnConfig *config, ClnReport *report)
{
    config->access = cln_access_new();
    Loader loader = {config, config->access, report};
    if (!read_passwords(loader))
        return;
    config->grants = read_grants(loader);
    check_permissions(config->password_file, S_IROTH | S_IWOTH, report);
    check_permissions(config->access_file, S_IWOTH, report);
}

ClnAccess *cln_users_revoke(const ClnConfig *config, const ClnAccess *current)
{
    g_autoptr(ClnReport) discarded = cln_report_new(config->path);
    g_autoptr(ClnAccess) allowed = cln_access_new();
    Loader loader = {config, allowed, discarded};
    gboolean has_passwords = read_passwords(loader);
    for (guint i = 0; !has_passwords && i < current->users->len; i++) {
        const ClnUser *user = current->users->pdata[i];
        cln_access_add_user(allowed, user->name, user->secret_kind, user->secret);
    }
    g_autoptr(GPtrArray) grants = read_grants(loader);
    for (guint i = 0; !grants && i < allowed->users->len; i++)
        cln_user_grant(allowed->users->pdata[i], CLN_ABSENT, CLN_ABSENT, CLN_MAY_DO_ALL);
    return cln_access_restrict(current, allowed);
}
