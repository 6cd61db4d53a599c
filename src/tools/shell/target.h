/* target.h: resolves a command's path against its family, which turns literals into bytes.
 * Threads: one. Ownership: a target borrows the family, and its bytes live as long as the command.
 */
#pragma once

#include "tools/shell/command.h"
#include "tools/shell/data.h"

typedef struct {
    ClnShellParent parent; /* its key is absent unless the path gives exactly one */
    ClnShellRowFilter rows;
    ClnShellSelection names; /* within the parent; an open range unless @has_names */
    gboolean has_names;      /* the path has a step after the parent */
} ClnShellTarget;

void cln_shell_target_clear(ClnShellTarget *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnShellTarget, cln_shell_target_clear)

/* @out must start as zeros, and must be cleared even if this fails. */
gboolean cln_shell_target_resolve(const ClnShellCommand *command, const ClnShellFamily *family,
                                  ClnShellTarget *out, GError **error);

/* Like cln_shell_target_resolve(), but fails unless the path names exactly one row. */
gboolean cln_shell_target_resolve_row(const ClnShellCommand *command, const ClnShellFamily *family,
                                      ClnShellTarget *out, GError **error);

/* If the path ends in exactly one name, returns it. Otherwise the result is absent. */
ClnBytes cln_shell_target_only_name(const ClnShellTarget *target);
