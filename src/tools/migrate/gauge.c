#include "tools/migrate/gauge.h"

enum {
    READINGS_BEFORE_MARKS = 16, /* they cost a server more than a small family does */
    ROWS_BETWEEN_MARKS = 4096,
};

void cln_gauge_clear(ClnGauge *gauge)
{
    g_clear_pointer(&gauge->marks, g_ptr_array_unref);
}

/* Leaves none where the server cannot tell. */
static void find_marks(ClnGauge *gauge)
{
    const ClnRemote *remote = gauge->link->remote;
    ClnBuffer *out = cln_remote_begin(gauge->link, gauge->family->keyspace, "describe_splits");
    guint16 id = 1;
    ClnValue result;
    ClnItems texts;
    if (remote->is_modern)
        cln_wire_text_field(out, id++, gauge->family->name);
    cln_wire_text_field(out, id++, "");
    cln_wire_text_field(out, id++, "");
    cln_wire_number_field(out, id, CLN_T_I32, ROWS_BETWEEN_MARKS);
    gauge->marks = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (!cln_remote_try(gauge->link, CLN_T_LIST, &result, NULL) ||
        !cln_value_list(result, CLN_T_STRING, "", &texts, NULL))
        return;
    while (texts.left--) {
        g_auto(ClnBuffer) token = {0};
        if (cln_partitioner_parse(remote->partitioner, cln_items_take_bytes(&texts), &token,
                                  NULL) &&
            token.len)
            g_ptr_array_add(gauge->marks, g_bytes_new(token.data, token.len));
    }
}

/* Hashes are spread evenly. Only the server knows how keys are. */
double cln_gauge_read(ClnGauge *gauge, ClnBytes key)
{
    const ClnPartitioner *partitioner = gauge->link->remote->partitioner;
    g_auto(ClnBuffer) token = {0};
    if (!partitioner)
        return -1;
    partitioner->token_of(key, &token);
    if (partitioner->token_size) /* one of MD5 has lost its sign bit */
        return (double)cln_load_be(token.data, 4) /
               (partitioner == cln_partitioner_default() ? 0x1p31 : 0x1p32);
    if (++gauge->readings == READINGS_BEFORE_MARKS)
        find_marks(gauge);
    if (!gauge->marks || !gauge->marks->len)
        return -1;
    g_autoptr(GBytes) here = g_bytes_new_static(token.data, token.len);
    while (gauge->passed < gauge->marks->len &&
           g_bytes_compare(gauge->marks->pdata[gauge->passed], here) < 0)
        gauge->passed++;
    return (double)gauge->passed / (gauge->marks->len + 1);
}
