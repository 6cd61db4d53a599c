#include "tools/migrate/files/state.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/files.h"
#include "tools/migrate/remote/lookup.h"

enum {
    MAX_RECENT_SAMPLES = 16,
    HASH_DIGITS = 16,
};

/* Samples: the longest-lived column of each family, and one column of each recent batch */

#define LONGEST_LIVED "longest_lived"
#define RECENT "recent"

static gint64 expiry_of(const ClnMoveColumn *column)
{
    return column->expiry ? column->expires_at : G_MAXINT64;
}

static json_t *sample_new(const ClnMoveFamily *family, const ClnMoveColumn *column)
{
    json_t *sample = cln_move_column_parent_to_json(family, column);
    json_object_set_new(sample, "name", cln_json_from_bytes(column->name));
    json_object_set_new(sample, "version", json_integer(cln_move_column_version(family, column)));
    json_object_set_new(sample, "expires", json_integer(expiry_of(column)));
    return sample;
}

void cln_copy_state_add_samples(const ClnCopyState *state, const ClnMoveBatch *batch)
{
    const ClnMoveFamily *family = batch->family;
    const ClnMoveColumn *best = NULL;
    for (guint i = 0; i < batch->columns->len; i++) {
        const ClnMoveColumn *column = cln_move_batch_at(batch, i);
        if (!column->is_left_out && (!best || expiry_of(column) >= expiry_of(best)))
            best = column;
    }
    json_t *recent = json_object_get(state->samples, RECENT),
           *longest = json_object_get(state->samples, LONGEST_LIVED);
    if (!best)
        return;
    json_array_append_new(recent, sample_new(family, best));
    if (json_array_size(recent) > MAX_RECENT_SAMPLES)
        json_array_remove(recent, 0);

    gsize count = json_array_size(longest);
    json_t *last = count ? json_array_get(longest, count - 1) : NULL;
    if (last && g_str_equal(cln_json_get_string(last, "keyspace"), family->keyspace) &&
        g_str_equal(cln_json_get_string(last, "family"), family->name)) {
        if (json_integer_value(json_object_get(last, "expires")) >= expiry_of(best))
            return;
        json_array_remove(longest, count - 1);
    }
    json_array_append_new(longest, sample_new(family, best));
}

/* Returns a batch that holds the sampled column. Returns NULL if @sample is malformed, or is not
 * from a family of @source that has a counterpart. */
static ClnMoveBatch *read_sample(json_t *sample, const ClnMoveSchema *source, gint64 *version)
{
    const ClnMoveFamily *family = cln_move_schema_family_of(source, sample);
    if (!family || !family->counterpart)
        return NULL;
    g_autoptr(ClnMoveBatch) batch = cln_move_batch_new(family);
    ClnArena *arena = &batch->arena;
    ClnMoveColumn column = {.expiry = CLN_EXPIRY_EXACT};
    if (!cln_move_column_parent_from_json(family, sample, arena, &column, NULL) ||
        !cln_json_to_bytes(json_object_get(sample, "name"), "", arena, &column.name, NULL) ||
        !cln_json_to_integer(json_object_get(sample, "version"), version) ||
        !cln_json_to_integer(json_object_get(sample, "expires"), &column.expires_at))
        return NULL;
    cln_move_batch_add(batch, &column);
    return g_steal_pointer(&batch);
}

static gboolean check_sample(ClnRemoteConnection *connection, json_t *sample,
                             const ClnMoveSchema *source, char **restart_reason, GError **error)
{
    gint64 version = 0;
    g_autoptr(ClnMoveBatch) batch = read_sample(sample, source, &version);
    if (!batch) {
        *restart_reason = g_strdup("its samples of what was written cannot be read");
        return TRUE;
    }
    const ClnMoveFamily *family = batch->family;
    g_autoptr(ClnMoveBatch) found = cln_lookup(connection, family->counterpart, batch, 0, 1, error);
    if (!found)
        return FALSE;
    const ClnMoveColumn *ours = cln_move_batch_at(batch, 0), *theirs = cln_move_batch_at(found, 0);
    if (theirs->name.data ? cln_move_column_version(family, theirs) == version
                          : cln_move_column_may_have_expired(ours, cln_now_in_seconds()))
        return TRUE;
    g_autofree char *path = cln_move_column_describe(family, ours);
    *restart_reason = g_strdup_printf("the target no longer has %s as it was copied", path);
    return TRUE;
}

/* Looks for @samples, which are untrusted, on the target. If one is missing or unreadable, sets
 * *@restart_reason to a message that the caller frees. */
static gboolean check_samples(json_t *samples, ClnRemote *target, const ClnMoveSchema *source,
                              char **restart_reason, GError **error)
{
    static const char *const members[] = {LONGEST_LIVED, RECENT};
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(target);
    for (gsize m = 0; !*restart_reason && m < G_N_ELEMENTS(members); m++) {
        json_t *list = json_object_get(samples, members[m]);
        if (!json_is_array(list))
            *restart_reason = g_strdup("it has no samples of what was written");
        for (guint i = 0; !*restart_reason && i < json_array_size(list); i++) {
            if (!check_sample(connection, json_array_get(list, i), source, restart_reason, error))
                return FALSE;
        }
    }
    return TRUE;
}

/* The file */

void cln_copy_state_clear(ClnCopyState *state)
{
    g_free(state->copy);
    g_free(state->writable_families);
    json_decref(state->loaded);
    json_decref(state->samples);
    cln_arena_clear(&state->arena);
}

static char *hash_families(const ClnMoveSchema *schema, gboolean needs_counterpart)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < schema->families->len; i++) {
        const ClnMoveFamily *family = schema->families->pdata[i];
        if (family->counterpart || !needs_counterpart)
            g_checksum_update(sum, (const guchar *)family->full_name,
                              (gssize)strlen(family->full_name) + 1);
    }
    return g_strndup(g_checksum_get_string(sum), HASH_DIGITS);
}

gboolean cln_copy_state_validate(ClnCopyState *state, ClnRemote *target,
                                 const ClnMoveSchema *schema, GError **error)
{
    state->writable_families = hash_families(schema, TRUE);
    json_t *earlier = json_object_get(state->loaded, "samples");
    g_autofree char *restart_reason = NULL;
    if (state->family &&
        g_strcmp0(cln_json_get_string(state->loaded, "placed"), state->writable_families) != 0)
        restart_reason = g_strdup("the target now takes other families");
    else if (state->family && !check_samples(earlier, target, schema, &restart_reason, error))
        return FALSE;
    if (restart_reason) {
        fprintf(stderr, "Starting from the first row, in spite of %s: %s.\n", state->path,
                restart_reason);
        state->family = NULL;
    }
    state->samples =
        state->family ? json_incref(earlier) : json_pack("{s:[], s:[]}", RECENT, LONGEST_LIVED);
    return state->family || cln_copy_state_remove(state, error);
}

static gboolean read_state(ClnCopyState *state, ClnBytes text, const ClnMoveSchema *schema)
{
    json_t *object = state->loaded = cln_json_parse(text, NULL);
    if (!object || g_strcmp0(cln_json_get_string(object, "copy"), state->copy) != 0)
        return FALSE;
    state->family = cln_move_schema_family_of(schema, object);
    return state->family &&
           cln_json_to_integer(json_object_get(object, "left_out"), &state->problems) &&
           cln_json_to_bytes(json_object_get(object, "key"), "", &state->arena,
                             &state->position.key, NULL) &&
           cln_json_to_bytes(json_object_get(object, "name"), "", &state->arena,
                             &state->position.entry, NULL);
}

gboolean cln_copy_state_load(ClnCopyState *state, const ClnRemote *from, const ClnRemote *to,
                             const ClnMoveSchema *schema, GError **error)
{
    g_autofree char *families = hash_families(schema, FALSE);
    state->copy = g_strdup_printf("%s to %s, families %s", from->name, to->name, families);
    struct stat status;
    if (!stat(state->path, &status) && !S_ISREG(status.st_mode))
        return cln_invalid(error,
                           "%s is not a regular file, and would be replaced; give another --state",
                           state->path);
    if (state->restarts)
        return TRUE;

    g_autoptr(GError) cause = NULL;
    g_autofree char *text = NULL;
    gsize len;
    if (!g_file_get_contents(state->path, &text, &len, &cause))
        return g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
               cln_remote_propagate(&cause, error);
    return read_state(state, cln_bytes(text, len), schema) ||
           cln_invalid(error,
                       "%s is not the state of a copy of these families between these servers; "
                       "give --restart to replace it, or another --state",
                       state->path);
}

gboolean cln_copy_state_save(const ClnCopyState *state, const ClnMoveFamily *family,
                             ClnMovePosition position, guint64 problems, GError **error)
{
    json_auto_t *object = json_object();
    json_object_set_new(object, "copy", json_string(state->copy));
    json_object_set_new(object, "placed", json_string(state->writable_families));
    json_object_set_new(object, "keyspace", json_string(family->keyspace));
    json_object_set_new(object, "family", json_string(family->name));
    json_object_set_new(object, "key", cln_json_from_bytes(position.key));
    json_object_set_new(object, "name", cln_json_from_bytes(position.entry));
    json_object_set_new(object, "left_out", json_integer((gint64)problems));
    json_object_set(object, "samples", state->samples);
    ClnCapture capture;
    cln_json_print(cln_capture_begin(&capture), object);
    g_autofree char *text = cln_capture_end(&capture);
    return cln_files_write(state->path, text, error);
}

gboolean cln_copy_state_remove(const ClnCopyState *state, GError **error)
{
    return !unlink(state->path) || errno == ENOENT || cln_files_fail(error, "remove", state->path);
}
