#include "client/cql/statement.h"

#include "protocol/native/response.h"

ClnStatement *cln_statement_new(ClnBytes text, const char *session_keyspace)
{
    ClnStatement *statement = g_atomic_rc_box_alloc0(sizeof(ClnStatement) + text.len);
    statement->text = cln_bytes(statement + 1, text.len);
    if (text.len)
        memcpy(statement + 1, text.data, text.len);
    statement->session_keyspace = g_strdup(session_keyspace);
    g_mutex_init(&statement->mutex);
    return statement;
}

ClnStatement *cln_statement_ref(ClnStatement *statement)
{
    return g_atomic_rc_box_acquire(statement);
}

static void clear(gpointer data)
{
    ClnStatement *statement = data;
    g_free(statement->session_keyspace);
    g_mutex_clear(&statement->mutex);
    cln_buffer_clear(&statement->id);
}

void cln_statement_unref(ClnStatement *statement)
{
    g_atomic_rc_box_release_full(statement, clear);
}

gboolean cln_statement_write_id(ClnStatement *statement, ClnBuffer *out)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statement->mutex);
    if (statement->id.len)
        cln_native_string(out, cln_buffer_bytes(&statement->id));
    return statement->id.len > 0;
}

gboolean cln_statement_has_id(ClnStatement *statement, ClnBytes id)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statement->mutex);
    return cln_bytes_equal(cln_buffer_bytes(&statement->id), id);
}

gboolean cln_statement_take_id(ClnStatement *statement, ClnBytes result)
{
    ClnUnpacker in = {result};
    gboolean is_prepared = cln_native_take_int(&in) == CLN_RESULT_PREPARED;
    ClnBytes id = cln_native_take_string(&in);
    if (!is_prepared || !id.len)
        return FALSE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statement->mutex);
    cln_buffer_set(&statement->id, id);
    return TRUE;
}
