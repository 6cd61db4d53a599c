#include "tools/shell/command.h"

const char *const cln_shell_clauses[] = {
    [CLN_CLAUSE_REVERSED] = "reversed",
    [CLN_CLAUSE_LIMIT] = "limit",
    [CLN_CLAUSE_COLUMNS] = "columns",
    [CLN_CLAUSE_AS] = "as",
    [CLN_CLAUSE_TIMESTAMP] = "timestamp",
    [CLN_CLAUSE_TTL] = "ttl",
    [CLN_CLAUSE_BY] = "by",
    [CLN_CLAUSE_WHERE] = "where",
    NULL,
};

const char *const cln_shell_topics[] = {
    [CLN_TOPIC_KEYSPACES] = "keyspaces",
    [CLN_TOPIC_SERVER] = "server",
    NULL,
};

const char *const cln_shell_objects[] = {
    [CLN_OBJECT_KEYSPACE] = "keyspace",
    [CLN_OBJECT_FAMILY] = "column family",
    [CLN_OBJECT_INDEX] = "index",
    NULL,
};

#define READING (WITH(WHERE) | WITH(REVERSED) | WITH(LIMIT) | WITH(AS))
#define WITH(clause) (1U << CLN_CLAUSE_##clause)

const ClnShellVerbInfo cln_shell_verbs[] = {
    [CLN_SHELL_VERB_USE] = {"use", NULL, CLN_OPERAND_KEYSPACE, 0, "use KEYSPACE",
                            "Choose the keyspace in which families are looked for",
                            "A family of another keyspace is written Keyspace.Family.\n"},
    [CLN_SHELL_VERB_SHOW] = {"show", NULL, CLN_OPERAND_TOPIC, 0, "show keyspaces | server",
                             "List the keyspaces, or show the server's name, API and partitioner"},
    [CLN_SHELL_VERB_DESCRIBE] = {"describe", "desc", CLN_OPERAND_SCHEMA, 0,
                                 "describe [KEYSPACE | FAMILY]",
                                 "Show column families, with their types, comparators and indexes"},
    [CLN_SHELL_VERB_GET] =
        {"get", NULL, CLN_OPERAND_PATH, READING, "get PATH [reversed] [limit N] [as TYPE]",
         "Read a row, a super column, or some of their columns",
         "  get Authors['Mary Shelley']                   a row\n"
         "  get Authors['Mary Shelley']['bio']            one column\n"
         "  get Authors['Mary Shelley']['bio', 'email']   several\n"
         "  get Authors['Mary Shelley']['a':'f']          a range, low end first\n"
         "  get Comments['hello'] reversed limit 10       the newest ten\n"
         "  get Comments['hello'][2009-09-01:]            from that day on\n"
         "  get ByText['totals'] as long                  values as numbers\n"
         "  get Events['k'][('click', 5):('click')]       composite names\n"
         "  get Users where state = 'UT'                  the same as list\n"},
    [CLN_SHELL_VERB_LIST] =
        {"list", NULL, CLN_OPERAND_PATH, READING | WITH(COLUMNS),
         "list PATH [where CONDITIONS] [limit N] [columns N] [reversed] [as TYPE]",
         "Read many rows, in the partitioner's order",
         "  list Authors limit 10                 ten rows\n"
         "  list Authors['Mary Shelley':]         from that row on\n"
         "  list Authors[:]['email']              one column of every row\n"
         "  list Comments columns 1 reversed      the last of each row\n"
         "  list Users where state = 'UT' and born >= 1970\n"
         "\n\"where\" needs the 19.x API. An index on a column before \"=\" spares a scan.\n"},
    [CLN_SHELL_VERB_COUNT] = {"count", NULL, CLN_OPERAND_PATH, WITH(WHERE),
                              "count PATH [where CONDITIONS]",
                              "Count rows, super columns or columns",
                              "  count Comments                           rows\n"
                              "  count Comments['hello']                  super columns in a row\n"
                              "  count Comments['hello'][2009-09-01:]     those in a range\n"},
    [CLN_SHELL_VERB_SET] =
        {"set", NULL, CLN_OPERAND_ASSIGNMENT, WITH(TIMESTAMP) | WITH(TTL),
         "set PATH = VALUE [timestamp N] [with ttl = SECONDS]",
         "Write one column, or several at once",
         "  set Authors['Mary Shelley']['bio'] = 'Novelist'\n"
         "  set ByText['totals']['views'] = long(42)\n"
         "  set Comments['hello'][timeuuid()] = {commenter: 'reader', comment: 'Hi'}\n"
         "  set Users['mary']['token'] = 'a1b2' with ttl = 3600      (19.x)\n"
         "\nThe timestamp is the time in microseconds, unless one is given.\n"},
    [CLN_SHELL_VERB_DEL] = {"del", "delete", CLN_OPERAND_PATH, WITH(TIMESTAMP),
                            "del PATH [timestamp N]", "Delete a row, super columns or columns",
                            "  del Authors['Mary Shelley']['bio', 'email']\n"
                            "  del Authors['Mary Shelley']\n"
                            "  del ByNumber['k'][10:20]                     (19.x)\n"
                            "\nWhat has a higher timestamp than the delete stays.\n"},
    [CLN_SHELL_VERB_INCR] = {"incr", NULL, CLN_OPERAND_PATH, WITH(BY), "incr PATH [by N]",
                             "Add to a counter", "  incr Visits['home']['today'] by 5\n", TRUE},
    [CLN_SHELL_VERB_DECR] = {"decr", NULL, CLN_OPERAND_PATH, WITH(BY), "decr PATH [by N]",
                             "Subtract from a counter", NULL, TRUE},
    [CLN_SHELL_VERB_TRUNCATE] = {"truncate", NULL, CLN_OPERAND_FAMILY, 0, "truncate FAMILY",
                                 "Delete every row of a column family", NULL, TRUE},
    [CLN_SHELL_VERB_CREATE] =
        {"create", NULL, CLN_OPERAND_OBJECT, 0,
         "create keyspace | column family NAME [with ATTRIBUTE = VALUE [and ...]]; or "
         "create index [NAME] on FAMILY[COLUMN];",
         "Add a keyspace, a column family or an index",
         "  create keyspace Shop;\n"
         "  create column family Users\n"
         "    with comparator = UTF8Type and key_validation_class = UTF8Type\n"
         "    and column_metadata = [{column_name: born, validation_class: LongType}];\n"
         "  create column family Visits with default_validation_class = CounterColumnType;\n"
         "  create index on Users['born'];\n"
         "\nThe statement goes on until a semicolon. Some attributes:\n"
         "  of a family   column_type, comparator, subcomparator, key_validation_class,\n"
         "                default_validation_class, column_metadata, default_time_to_live,\n"
         "                gc_grace, comment\n"
         "  of a column   column_name, validation_class, index_type, index_name\n"
         "  of a keyspace placement_strategy, strategy_options, durable_writes\n",
         TRUE},
    [CLN_SHELL_VERB_UPDATE] =
        {"update", NULL, CLN_OPERAND_OBJECT, 0,
         "update keyspace | column family NAME with ATTRIBUTE = VALUE [and ...];",
         "Change the attributes of a keyspace or a column family",
         "  update column family Users with default_time_to_live = 86400;\n"
         "\nThe statement goes on until a semicolon. Other attributes stay as they are, but\n"
         "column_metadata replaces the whole list. \"help create\" has the attributes.\n",
         TRUE},
    [CLN_SHELL_VERB_DROP] = {"drop", NULL, CLN_OPERAND_OBJECT, 0,
                             "drop keyspace | column family NAME, or drop index on FAMILY[COLUMN]",
                             "Remove a keyspace or a column family, with its data, or an index",
                             NULL, TRUE},
    [CLN_SHELL_VERB_HELP] = {"help", NULL, CLN_OPERAND_VERB, 0, "help [COMMAND]",
                             "List the commands, or explain one"},
    [CLN_SHELL_VERB_EXIT] = {"exit", "quit", CLN_OPERAND_NONE, 0, "exit", "Leave the shell"},
    {NULL},
};

GArray *cln_shell_array_new(GPtrArray *owner, guint element_size)
{
    GArray *array = g_array_new(FALSE, TRUE, element_size);
    g_ptr_array_add(owner, array);
    return array;
}

void cln_shell_command_free(ClnShellCommand *command)
{
    g_ptr_array_unref(command->arrays);
    g_string_chunk_free(command->arena);
    g_free(command);
}

const ClnShellVerbInfo *cln_shell_verb_find(const char *word)
{
    for (const ClnShellVerbInfo *verb = cln_shell_verbs; verb->name; verb++) {
        if (!g_ascii_strcasecmp(verb->name, word) ||
            (verb->alias && !g_ascii_strcasecmp(verb->alias, word)))
            return verb;
    }
    return NULL;
}
