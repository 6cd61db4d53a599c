#include "query/plan/token.h"

#include "model/scalar.h"
#include "protocol/native/types.h"

/* A partitioner with tokens of a fixed size has numeric ones. Those are parsed from their decimal
 * digits. */

const ClnType *cln_cql_token_type(const ClnPartitioner *partitioner)
{
    if (partitioner->token_size)
        return cln_native_type(partitioner->token_size == 8 ? CLN_NATIVE_BIGINT
                                                            : CLN_NATIVE_VARINT);
    gboolean is_text = g_str_equal(partitioner->name, "OrderPreservingPartitioner");
    return cln_native_type(is_text ? CLN_NATIVE_TEXT : CLN_NATIVE_BLOB);
}

void cln_cql_token_of(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out)
{
    g_auto(ClnBuffer) token = {0};
    partitioner->token_of(key, &token);
    cln_partitioner_append_value(partitioner, cln_buffer_bytes(&token), out);
}

gboolean cln_cql_read_token(const ClnPartitioner *partitioner, ClnBytes value, ClnBuffer *out,
                            GError **error)
{
    if (!partitioner->token_size) {
        cln_buffer_append(out, value);
        return TRUE;
    }
    g_autofree char *digits = cln_scalar_digits(value);
    return cln_partitioner_parse(partitioner, cln_bytes_of(digits), out, error);
}
