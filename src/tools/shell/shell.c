#include "tools/shell/shell.h"

#include <errno.h>

#include "base/text-table.h"
#include "tools/shell/catalog.h"
#include "tools/shell/error.h"
#include "tools/shell/parser.h"
#include "tools/shell/statements.h"

/* Keyspaces and families */

static gboolean use(ClnShell *shell, const char *keyspace, GError **error)
{
    cln_shell_catalog_forget(shell);
    if (!cln_shell_catalog_families(shell, keyspace, error))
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
    return keyspace ? cln_shell_catalog_family(shell, keyspace, command->family, error) : NULL;
}

static gboolean show(ClnShell *shell, ClnShellTopic topic, GError **error)
{
    if (topic == CLN_TOPIC_SERVER) {
        json_auto_t *server = cln_backend_describe_server(shell, error);
        if (server)
            shell->printer->server(server);
        return server != NULL;
    }
    cln_shell_catalog_forget(shell);
    const GPtrArray *names = cln_shell_catalog_keyspaces(shell, error);
    if (names)
        shell->printer->keyspaces(names);
    return names != NULL;
}

static gboolean describe_keyspace(ClnShell *shell, const char *keyspace, GError **error)
{
    const GPtrArray *families = cln_shell_catalog_families(shell, keyspace, error);
    if (families)
        shell->printer->families(keyspace, families);
    return families != NULL;
}

/* In "describe NAME", a family of the current keyspace takes priority over a keyspace. */
static gboolean names_a_keyspace(ClnShell *shell, const ClnShellCommand *command)
{
    return !command->keyspace &&
           (!shell->keyspace || (!family_of(shell, command, NULL) &&
                                 cln_shell_catalog_families(shell, command->family, NULL)));
}

static gboolean describe(ClnShell *shell, const ClnShellCommand *command, GError **error)
{
    cln_shell_catalog_forget(shell);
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

/* @family is NULL for a whole keyspace. */
static gboolean confirm(const ClnShell *shell, const char *verb, const char *keyspace,
                        const char *family, GError **error)
{
    g_autofree char *question =
        family ? g_strdup_printf("%s column family %s of keyspace %s, with all its rows?", verb,
                                 CLN_QUOTE_TEXT(family), CLN_QUOTE_TEXT(keyspace))
               : g_strdup_printf("%s keyspace %s, with all its column families?", verb,
                                 CLN_QUOTE_TEXT(keyspace));
    return !shell->confirm || shell->confirm(shell->confirm_data, question) ||
           cln_shell_refuse(error, "nothing was changed");
}

static gboolean alter(ClnShell *shell, const ClnShellCommand *command, GError **error)
{
    const char *keyspace = keyspace_of(shell, command, error);
    cln_shell_catalog_forget(shell);
    gboolean drops_data =
        command->verb == CLN_SHELL_VERB_DROP && command->object != CLN_OBJECT_INDEX;
    if (!keyspace || (drops_data && !confirm(shell, "Drop", keyspace, command->family, error)) ||
        !cln_shell_alter(shell, keyspace, command, error))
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
    g_autoptr(ClnTextTable) table = cln_text_table_new();
    for (const ClnShellVerbInfo *verb = cln_shell_verbs; verb->name; verb++)
        cln_text_table_add(table, verb->name, verb->summary, verb->needs_v19 ? "19.x" : NULL, NULL);
    cln_text_table_print(table, stdout);
    puts("\nA path is Family['key']['column'] or Family['key']['super column']['column'].\n"
         "Its last step may be a list, ['a', 'b'], or a range, ['a':'b'].\n"
         "\"help COMMAND\" gives examples.");
}

/* Statements */

static gboolean truncate_family(ClnShell *shell, const ClnShellCommand *command, GError **error)
{
    const ClnShellFamily *family = family_of(shell, command, error);
    if (!family || !confirm(shell, "Truncate", family->keyspace, family->name, error))
        return FALSE;
    const ClnThriftRequest request = {CLN_METHOD_TRUNCATE, family->keyspace, family->name};
    if (!cln_backend_call(shell, request, NULL, error))
        return FALSE;
    shell->printer->altered(command, family->keyspace);
    return TRUE;
}

static gboolean on_path(ClnShell *shell, const ClnShellCommand *command, ClnShellAction *action,
                        GError **error)
{
    const ClnShellFamily *family = family_of(shell, command, error);
    gboolean needs_row = action != cln_shell_list && action != cln_shell_count;
    ClnShellTarget target;
    if (!family || (needs_row && !cln_shell_check_one_row(command, error)))
        return FALSE;
    return cln_shell_target_resolve(command, family, &target, error) &&
           action(shell, command, &target, error);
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
    if (!shell->endpoint.api->is_v19 && !check_classic_supports(command, error))
        return FALSE;
    switch (command->verb) {
    case CLN_SHELL_VERB_USE:
        return use(shell, command->keyspace, error);
    case CLN_SHELL_VERB_SHOW:
        return show(shell, command->topic, error);
    case CLN_SHELL_VERB_DESCRIBE:
        return describe(shell, command, error);
    case CLN_SHELL_VERB_GET:
        return on_path(shell, command, command->where ? cln_shell_list : cln_shell_get, error);
    case CLN_SHELL_VERB_LIST:
        return on_path(shell, command, cln_shell_list, error);
    case CLN_SHELL_VERB_COUNT:
        return on_path(shell, command, cln_shell_count, error);
    case CLN_SHELL_VERB_SET:
        return on_path(shell, command, cln_shell_set, error);
    case CLN_SHELL_VERB_DEL:
        return on_path(shell, command, cln_shell_del, error);
    case CLN_SHELL_VERB_INCR:
    case CLN_SHELL_VERB_DECR:
        return on_path(shell, command, cln_shell_add, error);
    case CLN_SHELL_VERB_TRUNCATE:
        return truncate_family(shell, command, error);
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
    const ClnThriftApi *ours = shell->endpoint.api;
    const ClnThriftApi *theirs =
        cln_thrift_api_of_version(cln_json_get_string(shell->server, "api_version"));
    return theirs == ours ||
           cln_shell_fail(error, CLN_SHELL_CONNECTION,
                          "that port does not serve the %s API; give the server's %s, or --api %s",
                          ours->name, ours->is_v19 ? "Thrift19Port" : "ThriftPort", theirs->name);
}

gboolean cln_shell_open(ClnShell *shell, const char *keyspace, GError **error)
{
    shell->client.endpoint = &shell->endpoint;
    shell->families =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    shell->server = cln_backend_describe_server(shell, error);
    return shell->server && check_server_api(shell, error) &&
           (!keyspace || use(shell, keyspace, error));
}

void cln_shell_clear(ClnShell *shell)
{
    cln_shell_catalog_forget(shell);
    g_hash_table_unref(shell->families);
    cln_thrift_client_clear(&shell->client);
    json_decref(shell->server);
    g_free(shell->keyspace);
}
