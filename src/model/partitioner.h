/* partitioner.h: the order of rows. A partitioner maps each row key to a token, and rows sort by
 * token and then by key. In memory, a token is bytes that sort correctly with memcmp. The empty
 * token is the minimum, which sorts before the token of every row.
 * Ownership: partitioners are static.
 * Threads: any. */
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *name;       /* such as "RandomPartitioner"; stored with the data */
    const char *class_name; /* with its Java package, as clients are told it */
    gsize token_size;       /* of every row's token, or 0 where that varies */
    gboolean token_is_key;

    /* Each appends to @out. @format and @parse convert to and from the text that clients see. */
    void (*token_of)(ClnBytes key, ClnBuffer *out);
    void (*format)(ClnBytes token, ClnBuffer *out);
    /* Returns NULL on success, or else a static string that describes a valid token. */
    const char *(*parse)(ClnBytes text, ClnBuffer *out);
} ClnPartitioner;

const ClnPartitioner *cln_partitioner_default(void);

/* Finds a partitioner by name, ignoring case. The Java package and the suffix "Partitioner" are
 * optional. */
const ClnPartitioner *cln_partitioner_find(const char *text, GError **error);

/* Appends the token that a client wrote as @text. */
gboolean cln_partitioner_parse(const ClnPartitioner *partitioner, ClnBytes text, ClnBuffer *out,
                               GError **error);

/* Appends @token as a CQL value, as token() returns it: a bigint for Murmur3Partitioner, a varint
 * for RandomPartitioner, and the token's own bytes for the others. */
void cln_partitioner_append_value(const ClnPartitioner *partitioner, ClnBytes token,
                                  ClnBuffer *out);
