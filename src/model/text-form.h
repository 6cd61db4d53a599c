/* text-form.h: the text of a value, such as -42 or 2013-11-20, for each built-in type.
 *
 * CQL and the shell both use these forms. Quotes, escapes and the prefix 0x belong to those two
 * languages, and are not part of the text here. A reversed type has the form of its base type. Any
 * other type that is not built in has the form of BytesType: the text is the value itself.
 *
 * Threads: any. Ownership: results are appended to the caller's buffer. */
#pragma once

#include "model/type.h"

/* What kind of text a value has. The caller needs this to quote it. */
typedef enum {
    CLN_TEXT_NONE,    /* no text parses to these bytes, so show them as hex */
    CLN_TEXT_STRING,  /* any UTF-8, which may hold NULs and control characters */
    CLN_TEXT_NUMBER,  /* valid as a JSON number, of any size */
    CLN_TEXT_BOOLEAN, /* true or false */
    CLN_TEXT_WORD,    /* a UUID, an IPv4 address, NaN or an infinity */
    CLN_TEXT_QUOTED,  /* a date, a time or an IPv6 address: needs quotes, but no escapes */
} ClnTextKind;

/* Appends the value of @type that @text spells. If there is none, returns FALSE and appends
 * nothing. A float or a double that is too large becomes an infinity, as in Java. */
gboolean cln_text_parse(const ClnType *type, ClnBytes text, ClnBuffer *out);

/* Appends text that cln_text_parse() turns back into exactly @value, or else returns CLN_TEXT_NONE
 * and appends nothing. @value may be any bytes. */
ClnTextKind cln_text_format(const ClnType *type, ClnBytes value, GString *out);

/* Says what cln_text_parse() accepts, for an error: "a whole number that fits in 64 bits". */
const char *cln_text_expected(const ClnType *type);

/* Appends the bytes that @text spells with two hex digits each. Returns FALSE for other text. */
gboolean cln_text_parse_hex(ClnBytes text, ClnBuffer *out);

/* The period that a written time covers. For example, 2013-11-20 covers a day, 2013-11-20 14:05 a
 * minute, and a time with a fraction of a second one microsecond. */
typedef struct {
    gint64 start;  /* microseconds since 1970 */
    gint64 length; /* microseconds */
} ClnTimePeriod;

/* Parses a day with an optional time and offset, as CQL writes a timestamp. The default is UTC. */
gboolean cln_text_parse_period(ClnBytes text, ClnTimePeriod *out);
