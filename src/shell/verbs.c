/* The words of the language. The parser, completion and help all read them from here. */
#include "shell/command.h"

const char *const cln_clauses[] = {
    [CLN_CLAUSE_REVERSED] = "reversed",   [CLN_CLAUSE_LIMIT] = "limit",
    [CLN_CLAUSE_COLUMNS] = "columns",     [CLN_CLAUSE_AS] = "as",
    [CLN_CLAUSE_TIMESTAMP] = "timestamp", NULL,
};

const char *const cln_topics[] = {
    [CLN_TOPIC_KEYSPACES] = "keyspaces",
    [CLN_TOPIC_SERVER] = "server",
    NULL,
};

#define WITH(clause) (1U << CLN_CLAUSE_##clause)

const ClnVerbInfo cln_verbs[] = {
    [CLN_VERB_USE] = {"use", NULL, CLN_OPERAND_KEYSPACE, 0, "use KEYSPACE",
                      "Choose the keyspace in which families are looked for",
                      "A family of another keyspace is written Keyspace.Family.\n"},
    [CLN_VERB_SHOW] = {"show", NULL, CLN_OPERAND_TOPIC, 0, "show keyspaces | server",
                       "List the keyspaces, or show the server's name, API and partitioner"},
    [CLN_VERB_DESCRIBE] = {"describe", "desc", CLN_OPERAND_SCHEMA, 0,
                           "describe [KEYSPACE | FAMILY]",
                           "Show column families, with their types and comparators"},
    [CLN_VERB_GET] = {"get", NULL, CLN_OPERAND_PATH, WITH(REVERSED) | WITH(LIMIT) | WITH(AS),
                      "get PATH [reversed] [limit N] [as TYPE]",
                      "Read a row, a super column, or some of their columns",
                      "  get Authors['Mary Shelley']                   a row\n"
                      "  get Authors['Mary Shelley']['bio']            one column\n"
                      "  get Authors['Mary Shelley']['bio', 'email']   several\n"
                      "  get Authors['Mary Shelley']['a':'f']          a range, low end first\n"
                      "  get Comments['hello'] reversed limit 10       the newest ten\n"
                      "  get Comments['hello'][2009-09-01:]            from that day on\n"
                      "  get ByText['totals'] as long                  values as numbers\n"},
    [CLN_VERB_LIST] = {"list", NULL, CLN_OPERAND_PATH,
                       WITH(REVERSED) | WITH(LIMIT) | WITH(COLUMNS) | WITH(AS),
                       "list PATH [limit N] [columns N] [reversed] [as TYPE]",
                       "Read many rows, in the partitioner's order",
                       "  list Authors limit 10                 ten rows\n"
                       "  list Authors['Mary Shelley':]         from that row on\n"
                       "  list Authors[:]['email']              one column of every row\n"
                       "  list Comments columns 1 reversed      the last of each row\n"},
    [CLN_VERB_COUNT] = {"count", NULL, CLN_OPERAND_PATH, 0, "count PATH",
                        "Count rows, super columns or columns",
                        "  count Comments                           rows\n"
                        "  count Comments['hello']                  super columns in a row\n"
                        "  count Comments['hello'][2009-09-01:]     those in a range\n"},
    [CLN_VERB_SET] = {"set", NULL, CLN_OPERAND_ASSIGNMENT, WITH(TIMESTAMP),
                      "set PATH = VALUE [timestamp N]", "Write one column, or several at once",
                      "  set Authors['Mary Shelley']['bio'] = 'Novelist'\n"
                      "  set ByText['totals']['views'] = long(42)\n"
                      "  set Comments['hello'][timeuuid()] = {commenter: 'reader', comment: 'Hi'}\n"
                      "\nThe timestamp is the time in microseconds, unless one is given.\n"},
    [CLN_VERB_DEL] = {"del", "delete", CLN_OPERAND_PATH, WITH(TIMESTAMP), "del PATH [timestamp N]",
                      "Delete a row, super columns or columns",
                      "  del Authors['Mary Shelley']['bio', 'email']\n"
                      "  del Authors['Mary Shelley']\n"
                      "\nWhat has a higher timestamp than the delete stays.\n"},
    [CLN_VERB_HELP] = {"help", NULL, CLN_OPERAND_VERB, 0, "help [COMMAND]",
                       "List the commands, or explain one"},
    [CLN_VERB_EXIT] = {"exit", "quit", CLN_OPERAND_NONE, 0, "exit", "Leave the shell"},
    {NULL},
};

const ClnVerbInfo *cln_verb_find(const char *word)
{
    for (const ClnVerbInfo *verb = cln_verbs; verb->name; verb++) {
        if (!g_ascii_strcasecmp(verb->name, word) ||
            (verb->alias && !g_ascii_strcasecmp(verb->alias, word)))
            return verb;
    }
    return NULL;
}
