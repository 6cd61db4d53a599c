/* types.h: what the shell adds to the text forms of model/text-form.h: its names for types,
 * functions such as uuid(), times as the ends of a range, and a few more ways to write a value.
 * Threads: any. Ownership: types last as long as the process. */
#pragma once

#include "model/text-form.h"

/* What a literal is used for. This matters where its text, such as a day, covers many values. */
typedef enum {
    CLN_ROLE_EXACT,
    CLN_ROLE_LOW,  /* the low end of a range: take the first value that is covered */
    CLN_ROLE_HIGH, /* the high end: take the last */
} ClnLiteralRole;

/* The type of 0x00ff and of "as hex". It is the shell's own: do not pass it to src/model. */
extern const ClnType cln_shell_hex_type;

/* A short name for a type, as in long(5) and "as long". */
typedef struct {
    const char *name;
    const char *class_name; /* NULL for hex */
    /* Appends a new value, for a call without an argument, such as uuid(). May be NULL. */
    void (*generate)(ClnBuffer *out);
} ClnShellFunction;

/* Ends with a row that has no name. */
extern const ClnShellFunction cln_shell_functions[];

/* Returns the function that generates values of @type, or NULL. */
const ClnShellFunction *cln_shell_type_generator(const ClnType *type);

/* Finds a type by a function's name or a class name, in any letter case. */
const ClnType *cln_shell_type_find(const char *name, GError **error);

/* Finds a type by the class name that a server gives. A plug-in's name, or NULL, gives bytes. */
const ClnType *cln_shell_type_of_class(const char *class_name);

/* Appends the value that @text spells and returns NULL, or returns a static string that says what
 * to write instead. The text of a collection, a tuple, a user type or a whole composite is hex. */
const char *cln_shell_parse_value(const ClnType *type, ClnBytes text, ClnLiteralRole role,
                                  ClnBuffer *out);

/* Like cln_text_format(), but returns CLN_TEXT_NONE for the types that are written in hex. */
ClnTextKind cln_shell_format_value(const ClnType *type, ClnBytes value, GString *out);

/* Returns @type, unreversed, if it is a composite or a dynamic composite, and otherwise NULL. */
const ClnType *cln_shell_type_composite(const ClnType *type);

/* Splits a composite into an array of ClnComponent, which borrow from @value. Returns NULL for any
 * other type, and for a value that is empty, malformed or a slice bound. */
GArray *cln_shell_value_components(const ClnType *type, ClnBytes value);

/* Returns the time in a time-based UUID, or in the first one of a composite, in ISO 8601. Returns
 * NULL if @value has none. The caller frees it. */
char *cln_shell_value_time(const ClnType *type, ClnBytes value);
