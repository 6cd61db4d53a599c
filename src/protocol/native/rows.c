#include "protocol/native/rows.h"

#include "base/error.h"
#include "protocol/native/response.h"

gboolean cln_rows_open(ClnRows *rows, ClnBytes result, GError **error)
{
    ClnUnpacker in = {result};
    *rows = (ClnRows){0};
    if (cln_native_take_int(&in) != CLN_RESULT_ROWS)
        return cln_fail(error, CLN_ERROR_MALFORMED, "a node's result is not one of rows");
    ClnRowsMetadata metadata = cln_response_take_metadata(&in, NULL);
    guint columns = metadata.columns.count;
    guint32 count = (guint32)cln_native_take_int(&in);
    ClnUnpacker rest = in;
    for (guint64 left = (guint64)count * columns; left && !rest.overrun; left--)
        cln_native_take_bytes(&rest);
    if (rest.overrun || columns > G_MAXUINT16 || (count && !columns))
        return cln_fail(error, CLN_ERROR_MALFORMED, "a node's result does not hold its rows");
    *rows = (ClnRows){in, columns, count, metadata.paging_state};
    return TRUE;
}

gboolean cln_rows_next(ClnRows *rows, ClnBytes *values)
{
    if (!rows->left)
        return FALSE;
    rows->left--;
    for (guint i = 0; i < rows->columns; i++)
        values[i] = cln_native_take_bytes(&rows->in);
    return TRUE;
}
