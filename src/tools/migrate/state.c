#include "tools/migrate/state.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "tools/migrate/samples.h"

enum {
    SUM_DIGITS = 16,
};

void cln_state_clear(ClnCopyState *state)
{
    g_free(state->copy);
    g_free(state->placed);
    g_clear_pointer(&state->loaded, json_object_unref);
    g_clear_pointer(&state->samples, json_object_unref);
    cln_arena_clear(&state->arena);
}

static char *sum_families(const ClnOutline *outline, gboolean needs_twin)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < outline->families->len; i++) {
        const ClnShape *family = outline->families->pdata[i];
        if (family->twin || !needs_twin)
            g_checksum_update(sum, (const guchar *)family->title,
                              (gssize)strlen(family->title) + 1);
    }
    return g_strndup(g_checksum_get_string(sum), SUM_DIGITS);
}

gboolean cln_state_bind(ClnCopyState *state, const ClnRemote *from, const ClnRemote *to,
                        const ClnOutline *outline, GError **error)
{
    g_autofree char *families = sum_families(outline, FALSE);
    state->copy = g_strdup_printf("%s to %s, families %s", from->name, to->name, families);
    struct stat status;
    return stat(state->path, &status) || S_ISREG(status.st_mode) ||
           cln_invalid(error,
                       "%s is not a regular file, and would be replaced; give another --state",
                       state->path);
}

gboolean cln_state_settle(ClnCopyState *state, ClnRemote *target, const ClnOutline *outline,
                          GError **error)
{
    state->placed = sum_families(outline, TRUE);
    JsonObject *earlier =
        state->family ? cln_json_object(json_object_get_member(state->loaded, "samples")) : NULL;
    state->samples = earlier ? json_object_ref(earlier) : json_object_new();
    g_autofree char *doubt = NULL;
    if (state->family && g_strcmp0(cln_json_text_of(state->loaded, "placed"), state->placed) != 0)
        doubt = g_strdup("the target now takes other families");
    else if (state->family && !cln_samples_check(state->samples, target, outline, &doubt, error))
        return FALSE;
    if (doubt) {
        fprintf(stderr, "Starting from the first row, in spite of %s: %s.\n", state->path, doubt);
        state->family = NULL;
        json_object_unref(state->samples);
        state->samples = json_object_new();
    }
    return state->family || cln_state_remove(state, error);
}

static gboolean read_state(ClnCopyState *state, ClnBytes text, const ClnOutline *outline)
{
    JsonObject *object = state->loaded = cln_json_parse(text, NULL);
    if (!object || g_strcmp0(cln_json_text_of(object, "copy"), state->copy) != 0)
        return FALSE;
    const char *keyspace = cln_json_text_of(object, "keyspace"),
               *name = cln_json_text_of(object, "family");
    state->family = keyspace && name ? cln_outline_family(outline, keyspace, name) : NULL;
    return state->family &&
           cln_json_integer(json_object_get_member(object, "left_out"), &state->faults) &&
           cln_json_read_bytes(json_object_get_member(object, "key"), "", &state->arena,
                               &state->bookmark.key, NULL) &&
           cln_json_read_bytes(json_object_get_member(object, "name"), "", &state->arena,
                               &state->bookmark.entry, NULL);
}

gboolean cln_state_load(ClnCopyState *state, const ClnOutline *outline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = NULL;
    gsize len;
    if (!g_file_get_contents(state->path, &text, &len, &cause))
        return g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
               cln_remote_pass_on(&cause, error);
    return read_state(state, cln_bytes(text, len), outline) ||
           cln_invalid(error,
                       "%s is not the state of a copy of these families between these servers; "
                       "give --restart to replace it, or another --state",
                       state->path);
}

gboolean cln_state_save(const ClnCopyState *state, const ClnShape *family, ClnBookmark bookmark,
                        guint64 faults, GError **error)
{
    g_autoptr(JsonObject) object = json_object_new();
    json_object_set_string_member(object, "copy", state->copy);
    json_object_set_string_member(object, "placed", state->placed);
    json_object_set_string_member(object, "keyspace", family->keyspace);
    json_object_set_string_member(object, "family", family->name);
    json_object_set_member(object, "key", cln_json_of_bytes(bookmark.key));
    json_object_set_member(object, "name", cln_json_of_bytes(bookmark.entry));
    json_object_set_int_member(object, "left_out", (gint64)faults);
    json_object_set_object_member(object, "samples", json_object_ref(state->samples));
    g_autofree char *text = cln_json_format(object);
    return cln_files_write(state->path, text, error);
}

gboolean cln_state_remove(const ClnCopyState *state, GError **error)
{
    return !unlink(state->path) || errno == ENOENT || cln_files_fail(error, "remove", state->path);
}
