/* state.h: the state file, from which an interrupted copy resumes. It is one JSON object, and is
 * replaced whole.
 *
 * It holds the position up to which all columns have been written, and a few samples of those
 * columns. If the target still has every sample, the copy assumes that it has not since been
 * truncated or restored, and has not lost writes in a power failure.
 * Ownership: initialize a state as {path, restarts}. It borrows the path. Threads: the main one. */
#pragma once

#include "tools/migrate/core/batch.h"
#include "tools/migrate/remote/connection.h"

typedef struct {
    const char *path;
    gboolean restarts; /* the file is replaced, and not read */
    char *copy;        /* identifies the copy: both servers, and a hash of the families */
    json_t *samples;   /* set by cln_copy_state_validate */

    /* Where to resume, as the file says. @family is NULL if the copy starts from the first row. */
    const ClnMoveFamily *family;
    ClnMovePosition position;
    gint64 problems;

    /* Private. */
    char *writable_families; /* a hash of the families that have a counterpart */
    json_t *loaded;
    ClnArena arena;
} ClnCopyState;

void cln_copy_state_clear(ClnCopyState *state);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCopyState, cln_copy_state_clear)

/* Loads the file, if there is one. Refuses a path that is a device, a pipe or a folder, and the
 * file of a copy between other servers, or of other families than those in @schema. */
gboolean cln_copy_state_load(ClnCopyState *state, const ClnRemote *from, const ClnRemote *to,
                             const ClnMoveSchema *schema, GError **error);

/* Decides whether it is safe to resume. Call it once the families have their counterparts. It is
 * not safe if @target has lost a sample, or if the set of families that it can take has changed. In
 * that case this prints the reason, and discards the loaded position and the file. */
gboolean cln_copy_state_validate(ClnCopyState *state, ClnRemote *target,
                                 const ClnMoveSchema *schema, GError **error);

/* Updates the samples. Call it for each batch that has been written, in order. */
void cln_copy_state_add_samples(const ClnCopyState *state, const ClnMoveBatch *batch);

/* Records that every column up to @position in @family is done, and that @problems of them were
 * left out. */
gboolean cln_copy_state_save(const ClnCopyState *state, const ClnMoveFamily *family,
                             ClnMovePosition position, guint64 problems, GError **error);
gboolean cln_copy_state_remove(const ClnCopyState *state, GError **error);
