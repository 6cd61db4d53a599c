/* scalar.h: how integers, dates and time-based UUIDs are encoded. For the text of a value of any
 * built-in type, see text-form.h.
 * Threads: any. Ownership: values are appended to the caller's buffer. */
#pragma once

#include "base/buffer.h"

/* Returns @text as a C string, which the caller frees. If @text holds a NUL, the result is empty,
 * so that no parser takes "1\0x" for the number 1. */
char *cln_scalar_string(ClnBytes text);

/* Each appends the integer that the decimal digits of @text spell, in big-endian two's complement:
 * in @width bytes, or in as few bytes as it needs. They return FALSE if @text is no such number. */
gboolean cln_scalar_integer(ClnBytes text, gsize width, ClnBuffer *out);
gboolean cln_scalar_varint(ClnBytes text, ClnBuffer *out);

/* Returns the decimal digits of an encoded integer of any size. The caller frees them. */
char *cln_scalar_digits(ClnBytes value);

/* Rounds down, unlike C's division, so it is right for times before 1970. @divisor is positive. */
static inline gint64 cln_floor_divide(gint64 number, gint64 divisor)
{
    return number / divisor - (number % divisor < 0);
}

/* CQL's date is an unsigned 32-bit count of days. This is its value for 1 January 1970. */
#define CLN_CQL_EPOCH_DAY (G_GINT64_CONSTANT(1) << 31)
#define CLN_MILLISECONDS_PER_DAY (G_TIME_SPAN_DAY / G_TIME_SPAN_MILLISECOND)

/* A TimeUUID holds 60 bits of time, in ticks of 100 ns since 15 October 1582. CLN_UUID_EPOCH is
 * that day, in microseconds since 1970. */
#define CLN_TICKS_PER_MICROSECOND 10
#define CLN_UUID_EPOCH (G_GINT64_CONSTANT(-12219292800) * G_USEC_PER_SEC)
#define CLN_LAST_TICK ((G_GINT64_CONSTANT(1) << 60) - 1)

/* The last 8 bytes of the TimeUUIDs that sort first and last among those of one tick. */
#define CLN_LOWEST_NODE G_GUINT64_CONSTANT(0x8080808080808080)
#define CLN_HIGHEST_NODE G_GUINT64_CONSTANT(0x7f7f7f7f7f7f7f7f)

/* Appends a TimeUUID whose last 8 bytes are @node. @tick is clamped to what a TimeUUID can hold. */
void cln_scalar_time_uuid(gint64 tick, guint64 node, ClnBuffer *out);

/* Returns the time in the 16 bytes of a TimeUUID. */
gint64 cln_scalar_tick_of(const guint8 *uuid);
