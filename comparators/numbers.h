/* numbers.h: sort keys for numbers of arbitrary precision. The functions follow the contracts in
 * ClnComparator.
 * Threads: any. */
#pragma once

#include <stddef.h>

/* Java's BigInteger: two's complement, big-endian. */
size_t cln_integer_key(const void *name, size_t len, void *out, size_t room);
size_t cln_integer_restore(const void *key, size_t len, void *out, size_t room);

/* Java's BigDecimal: a 32-bit scale, then a BigInteger to divide by ten to that power. */
const char *cln_decimal_validate(const void *bytes, size_t len);
size_t cln_decimal_key(const void *name, size_t len, void *out, size_t room);
size_t cln_decimal_restore(const void *key, size_t len, void *out, size_t room);
