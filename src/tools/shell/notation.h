/* notation.h: text to bytes and back, for each type. A new type is a new row in notation.c.
 * Threads: one. Ownership: notations last as long as the process. */
#pragma once

#include "model/type.h"

/* What a literal stands for. Some text, such as a date, covers many values of its type. */
typedef enum {
    CLN_ROLE_EXACT,
    CLN_ROLE_LOW,  /* the low end of a range: the first value covered */
    CLN_ROLE_HIGH, /* the high end: the last */
} ClnRole;

typedef enum {
    CLN_FORM_HEX,    /* the value itself, as hex */
    CLN_FORM_TEXT,   /* the value itself, which is UTF-8 */
    CLN_FORM_NUMBER, /* the word, which JSON takes as it is: a number, true or false */
    CLN_FORM_WORD,   /* the word, which is a string in JSON */
    CLN_FORM_QUOTED, /* the word, which is typed in quotes */
    CLN_FORM_PARTS,  /* the parts of a composite */
} ClnForm;

/* How to show one value. */
typedef struct {
    ClnForm form;
    char *word;    /* safe to print */
    char *time;    /* NULL, or the time that the value holds, in ISO 8601 */
    GArray *parts; /* of ClnPart, for CLN_FORM_PARTS */
} ClnShown;

void cln_shown_clear(ClnShown *shown);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnShown, cln_shown_clear)

typedef struct {
    const char *class_name; /* without its package; NULL where no comparator is of this type */
    const char *function;   /* as in long(5) and "as long"; may be NULL */
    /* Appends the bytes. Returns NULL, or a static string that says what to write. */
    const char *(*parse)(ClnBytes text, ClnRole role, ClnBuffer *out);
    /* For cln_notation_show(). */
    ClnShown (*show)(ClnBytes value);
    /* Optional. Appends a new value, for the function called without an argument. */
    void (*generate)(ClnBuffer *out);

    const ClnType *composite; /* NULL, or the type that says what the parts are */
    gboolean is_reversed;     /* the low end of a range is the greater value */
} ClnNotation;

/* Ends with a row that has no @parse. */
extern const ClnNotation cln_notations[];

/* Takes a name as describe calls give it. A plug-in's, or NULL, gets the notation of bytes. */
const ClnNotation *cln_notation_for_class(const char *class_name);

const ClnNotation *cln_notation_for_type(const ClnType *type);

/* Takes a function's name or a class name, in any letter case. */
const ClnNotation *cln_notation_find(const char *name, GError **error);

/* Whatever is not a value of the type comes out as hex. The result borrows from @value. */
ClnShown cln_notation_show(const ClnNotation *notation, ClnBytes value);

/* Returns @class_name as a person would write it. The caller frees it. */
char *cln_notation_short_name(const char *class_name);
