/* state.h: the file from which a copy resumes. It names the last column up to which all have been
 * written, and is replaced whole. Starts as {path}. */
#pragma once

#include "tools/migrate/walk.h"

typedef struct {
    const char *path;
    char *copy;          /* tells this copy from others */
    JsonObject *samples; /* see samples.h; from cln_state_settle on */

    /* As loaded. @family is NULL where there was no file. */
    const ClnShape *family;
    ClnBookmark bookmark;
    gint64 faults;

    /* Private. */
    char *placed; /* tells which families have a twin */
    JsonObject *loaded;
    ClnArena arena;
} ClnCopyState;

void cln_state_clear(ClnCopyState *state);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCopyState, cln_state_clear)

/* Ties @state to both servers and to the families in @outline. Refuses a path that is a device,
 * a pipe or a folder. */
gboolean cln_state_bind(ClnCopyState *state, const ClnRemote *from, const ClnRemote *to,
                        const ClnOutline *outline, GError **error);

/* Refuses the file of another copy. */
gboolean cln_state_load(ClnCopyState *state, const ClnOutline *outline, GError **error);

/* Is called once the twins are set. Drops what was loaded, and says why, if @target may lack rows
 * that the earlier run has passed: where it has lost some, or that run had no place for a family.
 */
gboolean cln_state_settle(ClnCopyState *state, ClnRemote *target, const ClnOutline *outline,
                          GError **error);

gboolean cln_state_save(const ClnCopyState *state, const ClnShape *family, ClnBookmark bookmark,
                        guint64 faults, GError **error);
gboolean cln_state_remove(const ClnCopyState *state, GError **error);
