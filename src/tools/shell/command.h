/* command.h: the shell's language: its verbs, and one parsed statement.
 * Parsing needs no schema. What a literal means is settled when the command runs. */
#pragma once

#include "tools/shell/place.h"

typedef enum {
    CLN_VERB_USE,
    CLN_VERB_SHOW,
    CLN_VERB_DESCRIBE,
    CLN_VERB_GET,
    CLN_VERB_LIST,
    CLN_VERB_COUNT,
    CLN_VERB_SET,
    CLN_VERB_DEL,
    CLN_VERB_INCR,
    CLN_VERB_DECR,
    CLN_VERB_TRUNCATE,
    CLN_VERB_CREATE,
    CLN_VERB_UPDATE,
    CLN_VERB_DROP,
    CLN_VERB_HELP,
    CLN_VERB_EXIT,
} ClnVerb;

/* What follows a verb. */
typedef enum {
    CLN_OPERAND_NONE,
    CLN_OPERAND_KEYSPACE,
    CLN_OPERAND_TOPIC,      /* one of cln_topics */
    CLN_OPERAND_SCHEMA,     /* a keyspace, a family or nothing */
    CLN_OPERAND_VERB,       /* or nothing */
    CLN_OPERAND_PATH,       /* a family and its selectors */
    CLN_OPERAND_ASSIGNMENT, /* a path, "=" and a value */
    CLN_OPERAND_FAMILY,
    CLN_OPERAND_OBJECT, /* one of cln_objects, its name and its attributes */
} ClnOperand;

/* What may follow the operand, in any order. */
typedef enum {
    CLN_CLAUSE_REVERSED,
    CLN_CLAUSE_LIMIT,
    CLN_CLAUSE_COLUMNS,
    CLN_CLAUSE_AS,
    CLN_CLAUSE_TIMESTAMP,
    CLN_CLAUSE_TTL,
    CLN_CLAUSE_BY,
    CLN_CLAUSE_WHERE,
} ClnClause;

typedef enum {
    CLN_TOPIC_KEYSPACES,
    CLN_TOPIC_SERVER,
} ClnTopic;

typedef enum {
    CLN_OBJECT_KEYSPACE,
    CLN_OBJECT_FAMILY,
    CLN_OBJECT_INDEX,
} ClnObject;

/* The words, in the order of their enums. Each list ends with NULL. */
extern const char *const cln_clauses[];
extern const char *const cln_topics[];
extern const char *const cln_objects[];

typedef struct {
    const char *name;
    const char *alias; /* may be NULL */
    ClnOperand operand;
    guint clauses; /* a bit for each ClnClause */
    const char *usage;
    const char *summary;
    const char *details; /* whole lines; may be NULL */
    gboolean needs_v19;
} ClnVerbInfo;

/* In the order of ClnVerb. Ends with a row that has no name. */
extern const ClnVerbInfo cln_verbs[];

/* Letter case does not matter. Returns NULL where there is none. */
const ClnVerbInfo *cln_verb_find(const char *word);

/* One pair of brackets. */
typedef struct {
    GArray *names; /* of ClnLiteral, at least one; NULL for a range */
    ClnLiteral low, high;
} ClnSelector;

/* A name and its value, in braces. What follows "=" is one too, without a name. */
typedef struct {
    ClnLiteral name, value;
    GArray *members; /* of ClnMember, where the value is itself in braces */
} ClnMember;

/* One condition after "where". */
typedef struct {
    ClnLiteral name;
    ClnRelation relation;
    ClnLiteral value;
} ClnComparison;

/* One setting of a keyspace or a family, or a part of one. */
typedef struct {
    const char *name;   /* NULL inside brackets */
    const char *text;   /* NULL for a column's name, braces or brackets */
    ClnLiteral literal; /* a column's name */
    GArray *members;    /* of ClnAttribute: what is in the braces or brackets */
    gboolean is_list;   /* brackets */
} ClnAttribute;

static inline gboolean cln_attribute_is_column_name(const ClnAttribute *attribute)
{
    return attribute->name && !g_ascii_strcasecmp(attribute->name, "column_name");
}

enum {
    CLN_DEEPEST_PATH = 3, /* key, super column, column */
};

#define CLN_NO_LIMIT G_MAXINT64

typedef struct {
    ClnVerb verb;
    const char *keyspace; /* may be NULL */
    const char *family;   /* for describe, a name that stands alone may be a keyspace's */
    ClnTopic topic;
    const ClnVerbInfo *about; /* for help; may be NULL */
    ClnSelector path[CLN_DEEPEST_PATH];
    guint depth;
    ClnMember assigned;

    ClnObject object;
    GArray *attributes; /* of ClnAttribute */
    const char *index;  /* its name; may be NULL */
    ClnLiteral indexed; /* its column */

    guint clauses; /* a bit for each that was given */
    gint64 limit, columns, timestamp, ttl, by;
    GArray *where; /* of ClnComparison; may be NULL */
    const ClnNotation *as;

    GStringChunk *arena; /* holds all the text, and the bytes made from it */
    GPtrArray *arrays;   /* owns every GArray above */
} ClnCommand;

static inline gboolean cln_command_has(const ClnCommand *command, ClnClause clause)
{
    return (command->clauses >> clause & 1) != 0;
}

/* Reads one statement, as ClnScript cuts them. */
ClnCommand *cln_command_parse(ClnBytes text, GError **error);
void cln_command_free(ClnCommand *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnCommand, cln_command_free)
