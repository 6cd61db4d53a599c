/* target.h: what a command's path means in its family, as bytes.
 * Ownership: a target borrows the family, and its bytes live as long as the command. */
#pragma once

#include "tools/shell/command.h"
#include "tools/shell/place.h"

typedef struct {
    ClnPlace place; /* its key is absent unless the path gives exactly one */
    ClnRows rows;
    ClnChoice names;    /* inside the place; all of them where the path stops there */
    gboolean has_names; /* the path goes on past the place */
} ClnTarget;

void cln_target_clear(ClnTarget *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnTarget, cln_target_clear)

/* @out starts as all zeros, and needs clearing even where this fails. */
gboolean cln_target_resolve(const ClnCommand *command, const ClnFamilyInfo *family, ClnTarget *out,
                            GError **error);

/* The same, for a command that needs one row. */
gboolean cln_target_resolve_row(const ClnCommand *command, const ClnFamilyInfo *family,
                                ClnTarget *out, GError **error);

/* Returns the name that the path ends in, where it is exactly one, or else absent. */
ClnBytes cln_target_only_name(const ClnTarget *target);
