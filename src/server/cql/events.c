#include "server/cql/events.h"

#include "protocol/native/frame.h"
#include "protocol/native/response.h"

typedef struct {
    guint version;
    ClnBuffer *out;
} Writer;

static void write_event(const Writer *writer, const ClnSchemaChange *change)
{
    gsize start = cln_frame_begin(
        &(ClnFrame){(guint8)writer->version, TRUE, 0, CLN_EVENT_STREAM, CLN_OP_EVENT}, writer->out);
    cln_native_text(writer->out, "SCHEMA_CHANGE");
    cln_response_write_change(change, writer->out);
    cln_frame_end(start, writer->out);
}

/* Writes an event for each type and table that @keyspace has and @other lacks. @other may be NULL.
 * If @keyspace @is_newer, those that differ get an event too. */
static void compare_contents(const Writer *writer, const ClnKeyspace *keyspace,
                             const ClnKeyspace *other, gboolean is_newer)
{
    const char *absent = is_newer ? "CREATED" : "DROPPED";
    for (guint i = 0; i < keyspace->types->len; i++) {
        const ClnType *type = keyspace->types->pdata[i];
        if (other && i < other->types->len && other->types->pdata[i] == type)
            continue;
        const ClnType *counterpart = other ? cln_keyspace_find_type(other, type->user_name) : NULL;
        if (!counterpart || (is_newer && counterpart != type))
            write_event(writer, &(ClnSchemaChange){counterpart ? "UPDATED" : absent, "TYPE",
                                                   keyspace->name, type->user_name});
    }
    g_autoptr(GPtrArray) families = cln_keyspace_changed_families(keyspace, other);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        const ClnFamily *counterpart =
            other ? cln_keyspace_find(other, cln_bytes_of(family->name), NULL) : NULL;
        if (!counterpart || (is_newer && !cln_family_equal(counterpart, family)))
            write_event(writer, &(ClnSchemaChange){counterpart ? "UPDATED" : absent, "TABLE",
                                                   keyspace->name, family->name});
    }
}

static gboolean same_settings(const ClnKeyspace *a, const ClnKeyspace *b)
{
    return a->replication_factor == b->replication_factor &&
           a->durable_writes == b->durable_writes &&
           cln_properties_equal(a->replication, b->replication);
}

static void compare(const Writer *writer, const ClnSchema *schema, const ClnSchema *other,
                    const ClnLogin *login, gboolean is_newer)
{
    g_autoptr(GPtrArray) keyspaces = cln_schema_changed_keyspaces(schema, other);
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        const ClnKeyspace *counterpart = cln_schema_find(other, cln_bytes_of(keyspace->name), NULL);
        if (!cln_login_authorize_keyspace(login, schema, cln_bytes_of(keyspace->name), NULL))
            continue;
        if (!counterpart || (is_newer && !same_settings(counterpart, keyspace)))
            write_event(writer, &(ClnSchemaChange){counterpart ? "UPDATED"
                                                   : is_newer  ? "CREATED"
                                                               : "DROPPED",
                                                   "KEYSPACE", keyspace->name});
        if (counterpart || is_newer)
            compare_contents(writer, keyspace, counterpart, is_newer);
    }
}

void cln_cql_write_events(const ClnSchema *before, const ClnSchema *after, const ClnLogin *login,
                          guint version, ClnBuffer *out)
{
    compare(&(Writer){version, out}, before, after, login, FALSE);
    compare(&(Writer){version, out}, after, before, login, TRUE);
}
