/* target.h: resolves a command's path against its family, which turns literals into bytes.
 * Threads: one. Ownership: a target borrows the family, and the rest belongs to the command. */
#pragma once

#include "tools/shell/command.h"

typedef struct {
    ClnShellParent parent;        /* its key is absent unless the path gives exactly one */
    ClnBytes first_key, last_key; /* the range of rows; an empty or absent end is open */
    GArray *conditions;      /* of ClnIndexExpression, all of which a row must meet; may be NULL */
    ClnSlicePredicate slice; /* within the parent; an open range unless @has_slice */
    gboolean has_slice;      /* the path has a step after the parent */
} ClnShellTarget;

gboolean cln_shell_target_resolve(const ClnShellCommand *command, const ClnShellFamily *family,
                                  ClnShellTarget *out, GError **error);

/* Fails unless the path names exactly one row. */
gboolean cln_shell_check_one_row(const ClnShellCommand *command, GError **error);

/* If the path ends in exactly one name, returns it. Otherwise the result is absent. */
ClnBytes cln_shell_target_only_name(const ClnShellTarget *target);
