#include "tools/shell/shell.h"

#include <errno.h>

#include "base/text-table.h"
#include "tools/shell/error.h"
#include "tools/shell/parser.h"
#include "tools/shell/read.h"
#include "tools/shell/schema.h"
#include "tools/shell/write.h"

/* Keyspaces and families */

static gboolean use(ClnShell *shell, const char *keyspace, GError **error)
{
    cln_shell_catalog_forget(shell->catalog);
    if (!cln_shell_catalog_families(shell->catalog, keyspace, error))
        return FALSE;
    g_free(shell->keyspace);
    shell->keyspace = g_strdup(keyspace);
    return TRUE;
}

static const char *keyspace_of(const ClnShell *shell, const ClnShellCommand *command,
                               GError **error)
{
    const char *keyspace = command->keyspace ? command->keyspace : shell->keyspace;
    if (!keyspace)
        g_set_error(error, CLN_SHELL_ERROR, CLN_SHELL_REFUSED,
                    "no keyspace is in use; choose one from \"show keyspaces\" with \"use "
                    "KEYSPACE\", or write Keyspace.Family");
    return keyspace;
}

static const ClnShellFamily *family_of(ClnShell *shell, const ClnShellCommand *command,
                                       GError **error)
{
    const char *keyspace = keyspace_of(shell, command, error);
    return keyspace ? cln_shell_catalog_family(shell->catalog, keyspace, command->family, error)
                    : NULL;
}

static gboolean show(ClnShell *shell, ClnShellTopic topic, GError **error)
{
    if (topic == CLN_TOPIC_SERVER) {
        g_auto(ClnShellServerInfo) server = {0};
        if (!cln_backend_describe_server(shell->backend, &server, error))
            return FALSE;
        shell->printer->server(&server);
        return TRUE;
    }
    cln_shell_catalog_forget(shell->catalog);
    const GPtrArray *names = cln_shell_catalog_keyspaces(shell->catalog, error);
    if (names)
        shell->printer->keyspaces(names);
    return names != NULL;
}

static gboolean describe_keyspace(ClnShell *shell, const char *keyspace, GError **error)
{
    const GPtrArray *families = cln_shell_catalog_families(shell->catalog, keyspace, error);
    if (families)
        shell->printer->families(keyspace, families);
    return families != NULL;
}

/* In "describe NAME", a family of the current keyspace takes priority over a keyspace. */
static gboolean names_a_keyspace(ClnShell *shell, const ClnShellCommand *command)
{
    return !command->keyspace &&
           (!shell->keyspace ||
            (!family_of(shell, command, NULL) &&
             cln_shell_catalog_families(shell->catalog, command->family, NULL)));
}

static gboolean describe(ClnShell *shell, const ClnShellCommand *command, GError **error)
{
    cln_shell_catalog_forget(shell->catalog);
    if (!command->family) {
        const char *keyspace = keyspace_of(shell, command, error);
        return keyspace && describe_keyspace(shell, keyspace, error);
    }
    if (names_a_keyspace(shell, command))
        return describe_keyspace(shell, command->family, error);
    const ClnShellFamily *family = family_of(shell, command, error);
    if (!family)
        return FALSE;
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, (gpointer)family);
    shell->printer->families(family->keyspace, one);
    return TRUE;
}

static gboolean alter(ClnShell *shell, const ClnShellCommand *command, GError **error)
{
    const char *keyspace = keyspace_of(shell, command, error);
    cln_shell_catalog_forget(shell->catalog);
    if (!keyspace || !cln_backend_alter(shell->backend, keyspace, command, error))
        return FALSE;
    shell->printer->altered(command, keyspace);
    if (command->verb == CLN_SHELL_VERB_DROP && !command->family &&
        !g_strcmp0(keyspace, shell->keyspace))
        g_clear_pointer(&shell->keyspace, g_free);
    return TRUE;
}

static void help(const ClnShellVerbInfo *about)
{
    if (about) {
        printf("%s\n%s.\n", about->usage, about->summary);
        if (about->details)
            printf("\n%s", about->details);
        return;
    }
    g_autoptr(ClnTextTable) grid = cln_text_table_new();
    for (const ClnShellVerbInfo *verb = cln_shell_verbs; verb->name; verb++)
        cln_text_table_add(grid, verb->name, verb->summary, verb->needs_v19 ? "19.x" : NULL, NULL);
    cln_text_table_print(grid, stdout);
    puts("\nA path is Family['key']['column'] or Family['key']['super column']['column'].\n"
         "Its last step may be a list, ['a', 'b'], or a range, ['a':'b'].\n"
         "\"help COMMAND\" gives examples.");
}

/* Statements */

static gboolean on_family(ClnShell *shell, const ClnShellCommand *command,
                          gboolean (*action)(ClnShell *, const ClnShellCommand *,
                                             const ClnShellFamily *, GError **),
                          GError **error)
{
    const ClnShellFamily *family = family_of(shell, command, error);
    return family && action(shell, command, family, error);
}

static gboolean check_classic_supports(const ClnShellCommand *command, GError **error)
{
    const ClnShellVerbInfo *verb = &cln_shell_verbs[command->verb];
    const char *missing = verb->needs_v19  ? verb->name
                          : command->where ? cln_shell_clauses[CLN_CLAUSE_WHERE]
                          : command->ttl   ? cln_shell_clauses[CLN_CLAUSE_TTL]
                                           : NULL;
    return !missing || cln_shell_needs_v19(CLN_QUOTE_TEXT(missing), error);
}

static gboolean execute(ClnShell *shell, const ClnShellCommand *command, GError **error)
{
    if (cln_backend_is_classic(shell->backend) && !check_classic_supports(command, error))
        return FALSE;
    switch (command->verb) {
    case CLN_SHELL_VERB_USE:
        return use(shell, command->keyspace, error);
    case CLN_SHELL_VERB_SHOW:
        return show(shell, command->topic, error);
    case CLN_SHELL_VERB_DESCRIBE:
        return describe(shell, command, error);
    case CLN_SHELL_VERB_GET:
        return on_family(shell, command, command->where ? cln_shell_list : cln_shell_get, error);
    case CLN_SHELL_VERB_LIST:
        return on_family(shell, command, cln_shell_list, error);
    case CLN_SHELL_VERB_COUNT:
        return on_family(shell, command, cln_shell_count, error);
    case CLN_SHELL_VERB_SET:
        return on_family(shell, command, cln_shell_set, error);
    case CLN_SHELL_VERB_DEL:
        return on_family(shell, command, cln_shell_del, error);
    case CLN_SHELL_VERB_INCR:
    case CLN_SHELL_VERB_DECR:
        return on_family(shell, command, cln_shell_add, error);
    case CLN_SHELL_VERB_TRUNCATE:
        return on_family(shell, command, cln_shell_truncate, error);
    case CLN_SHELL_VERB_CREATE:
    case CLN_SHELL_VERB_UPDATE:
    case CLN_SHELL_VERB_DROP:
        return alter(shell, command, error);
    case CLN_SHELL_VERB_HELP:
        help(command->about);
        break;
    case CLN_SHELL_VERB_EXIT:
        shell->has_exited = TRUE;
        break;
    }
    return TRUE;
}

static gboolean run(ClnShell *shell, ClnBytes statement, GError **error)
{
    if (shell->is_interrupted)
        return cln_shell_fail(error, CLN_SHELL_INTERRUPTED, "interrupted");
    g_autoptr(ClnShellCommand) command = cln_shell_command_parse(statement, error);
    if (!command || !execute(shell, command, error))
        return FALSE;
    /* Flush after each statement, because a program on a pipe may be waiting for the result. */
    if (fflush(stdout) || ferror(stdout))
        return cln_shell_refuse(error, "the statement ran, but its result could not be printed: %s",
                                g_strerror(errno));
    return TRUE;
}

gboolean cln_shell_feed(ClnShell *shell, ClnScript *script, ClnBytes input, GError **error)
{
    while (input.len && !shell->has_exited) {
        ClnBytes statement;
        if (!cln_script_next(script, &input, &statement, error) ||
            (statement.data && !run(shell, statement, error)))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_shell_finish(ClnShell *shell, ClnScript *script, GError **error)
{
    if (script->in_block)
        return cln_shell_fail(error, CLN_SHELL_SYNTAX, "a comment is not closed with */");
    ClnBytes rest = cln_script_pending(script);
    return !rest.len || run(shell, rest, error);
}

static gboolean check_server_api(ClnShell *shell, GError **error)
{
    if (!cln_backend_describe_server(shell->backend, &shell->server, error))
        return FALSE;
    if (cln_thrift_api_of_version(shell->server.api_version) == shell->backend->endpoint.api)
        return TRUE;
    gboolean is_classic = cln_backend_is_classic(shell->backend);
    return cln_shell_fail(error, CLN_SHELL_CONNECTION,
                          "that port does not serve the %s API; give the server's %s, or --api %s",
                          is_classic ? "classic" : "19.x",
                          is_classic ? "ThriftPort" : "Thrift19Port",
                          is_classic ? "19.x" : "classic");
}

ClnShell *cln_shell_open(ClnShellBackend *backend, const ClnShellPrinter *printer,
                         const char *keyspace, GError **error)
{
    g_autoptr(ClnShell) shell = g_new0(ClnShell, 1);
    shell->backend = backend;
    shell->catalog = cln_shell_catalog_new(backend);
    shell->printer = printer;
    if (!check_server_api(shell, error) || (keyspace && !use(shell, keyspace, error)))
        return NULL;
    return g_steal_pointer(&shell);
}

void cln_shell_free(ClnShell *shell)
{
    cln_shell_catalog_free(shell->catalog);
    cln_backend_free(shell->backend);
    cln_server_info_clear(&shell->server);
    g_free(shell->keyspace);
    g_free(shell);
}
