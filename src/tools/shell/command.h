/* command.h: the shell's keywords, and the syntax tree of one statement.
 *
 * The parser, completion and help all read the keywords from the tables in command.c. A command
 * holds literals as they were typed; they become bytes when it runs and the family is known.
 *
 * Threads: one for each command. Ownership: a command owns all its text and arrays. */
#pragma once

#include "tools/shell/data.h"

typedef enum {
    CLN_SHELL_VERB_USE,
    CLN_SHELL_VERB_SHOW,
    CLN_SHELL_VERB_DESCRIBE,
    CLN_SHELL_VERB_GET,
    CLN_SHELL_VERB_LIST,
    CLN_SHELL_VERB_COUNT,
    CLN_SHELL_VERB_SET,
    CLN_SHELL_VERB_DEL,
    CLN_SHELL_VERB_INCR,
    CLN_SHELL_VERB_DECR,
    CLN_SHELL_VERB_TRUNCATE,
    CLN_SHELL_VERB_CREATE,
    CLN_SHELL_VERB_UPDATE,
    CLN_SHELL_VERB_DROP,
    CLN_SHELL_VERB_HELP,
    CLN_SHELL_VERB_EXIT,
} ClnShellVerb;

/* The kind of operand that follows a verb. */
typedef enum {
    CLN_OPERAND_NONE,
    CLN_OPERAND_KEYSPACE,
    CLN_OPERAND_TOPIC,      /* one of cln_shell_topics */
    CLN_OPERAND_SCHEMA,     /* a keyspace, a family or nothing */
    CLN_OPERAND_VERB,       /* a verb or nothing */
    CLN_OPERAND_PATH,       /* a family and its selectors */
    CLN_OPERAND_ASSIGNMENT, /* a path, "=" and a value */
    CLN_OPERAND_FAMILY,
    CLN_OPERAND_OBJECT, /* one of cln_shell_objects, its name and its attributes */
} ClnShellOperand;

/* The clauses that may follow the operand, in any order. */
typedef enum {
    CLN_CLAUSE_REVERSED,
    CLN_CLAUSE_LIMIT,
    CLN_CLAUSE_COLUMNS,
    CLN_CLAUSE_AS,
    CLN_CLAUSE_TIMESTAMP,
    CLN_CLAUSE_TTL,
    CLN_CLAUSE_BY,
    CLN_CLAUSE_WHERE,
} ClnShellClause;

typedef enum {
    CLN_TOPIC_KEYSPACES,
    CLN_TOPIC_SERVER,
} ClnShellTopic;

typedef enum {
    CLN_OBJECT_KEYSPACE,
    CLN_OBJECT_FAMILY,
    CLN_OBJECT_INDEX,
} ClnShellObject;

/* The keywords, indexed by the enums above. Each list ends with NULL. */
extern const char *const cln_shell_clauses[];
extern const char *const cln_shell_topics[];
extern const char *const cln_shell_objects[];

typedef struct {
    const char *name;
    const char *alias; /* may be NULL */
    ClnShellOperand operand;
    guint clauses; /* a bit for each ClnShellClause that the verb accepts */
    const char *usage;
    const char *summary;
    const char *details; /* for help, in whole lines; may be NULL */
    gboolean needs_v19;
} ClnShellVerbInfo;

/* In the order of ClnShellVerb. Ends with a row that has no name. */
extern const ClnShellVerbInfo cln_shell_verbs[];

/* Finds a verb by its name or alias, in any letter case. Returns NULL if there is none. */
const ClnShellVerbInfo *cln_shell_verb_find(const char *word);

/* One step of a path: a list of names such as [a, b], or a range such as [a:b]. */
typedef struct {
    GArray *names; /* of ClnLiteral, at least one; NULL for a range */
    ClnLiteral low, high;
} ClnShellSelector;

/* One entry of {name: value, ...}. The right side of "=" is an entry too, without a name. */
typedef struct {
    ClnLiteral name, value;
    GArray *members; /* of ClnShellEntry, where the value is itself in braces */
} ClnShellEntry;

/* One condition after "where". */
typedef struct {
    ClnLiteral name;
    ClnOperator relation;
    ClnLiteral value;
} ClnShellComparison;

/* An attribute of a keyspace or a family, or a value nested in one, as in column_metadata. */
typedef struct {
    const char *name;   /* NULL for an element of [...] */
    const char *text;   /* the value, unless it is in @literal or @members */
    ClnLiteral literal; /* the value of column_name */
    GArray *members;    /* of ClnShellAttribute, for a value in {...} or [...] */
    gboolean is_list;   /* the value is in [...] */
} ClnShellAttribute;

static inline gboolean cln_attribute_is_column_name(const ClnShellAttribute *attribute)
{
    return attribute->name && !g_ascii_strcasecmp(attribute->name, "column_name");
}

enum {
    CLN_MAX_PATH_DEPTH = 3, /* key, super column, column */
};

#define CLN_NO_LIMIT G_MAXINT64

typedef struct {
    ClnShellVerb verb;
    const char *keyspace; /* may be NULL */
    const char *family;   /* for describe, this may turn out to name a keyspace */
    ClnShellTopic topic;
    const ClnShellVerbInfo *about; /* the verb that help asks about; may be NULL */
    ClnShellSelector path[CLN_MAX_PATH_DEPTH];
    guint depth;
    ClnShellEntry assigned; /* what follows "=" in a set */

    ClnShellObject object;
    GArray *attributes; /* of ClnShellAttribute */
    const char *index;  /* the index's name; may be NULL */
    ClnLiteral indexed; /* the indexed column's name */

    guint clauses; /* a bit for each ClnShellClause that was given */
    gint64 limit, columns, timestamp, ttl, by;
    GArray *where; /* of ClnShellComparison; may be NULL */
    const ClnType *as;

    GStringChunk *arena; /* holds all the text, and the bytes made from it */
    GPtrArray *arrays;   /* owns every GArray above, and those of its target */
} ClnShellCommand;

static inline gboolean cln_shell_command_has(const ClnShellCommand *command, ClnShellClause clause)
{
    return (command->clauses >> clause & 1) != 0;
}

/* Returns an array that is freed along with @owner, which is a command's @arrays. */
GArray *cln_shell_array_new(GPtrArray *owner, guint element_size);

void cln_shell_command_free(ClnShellCommand *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnShellCommand, cln_shell_command_free)
