/* notation-private.h: the functions behind the rows of cln_notations. */
#pragma once

#include "model/scalar.h"
#include "tools/shell/notation.h"

#define AS_HEX ((ClnShown){CLN_FORM_HEX})

/* notation-numbers.c */
const char *cln_parse_long(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_long(ClnBytes value);
const char *cln_parse_int(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_int(ClnBytes value);
const char *cln_parse_short(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_short(ClnBytes value);
const char *cln_parse_byte(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_byte(ClnBytes value);
const char *cln_parse_integer(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_integer(ClnBytes value);
const char *cln_parse_decimal(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_decimal(ClnBytes value);
const char *cln_parse_float(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_float(ClnBytes value);
const char *cln_parse_double(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_double(ClnBytes value);

/* notation-times.c */
const char *cln_parse_date(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_date(ClnBytes value);
const char *cln_parse_uuid(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_uuid(ClnBytes value);
const char *cln_parse_time_uuid(ClnBytes text, ClnRole role, ClnBuffer *out);
ClnShown cln_show_time_uuid(ClnBytes value);
ClnShown cln_show_any_uuid(ClnBytes value);
void cln_generate_date(ClnBuffer *out);
void cln_generate_uuid(ClnBuffer *out);
void cln_generate_time_uuid(ClnBuffer *out);
