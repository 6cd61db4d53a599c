/* plan.h: tells the user, on standard error, what a command is about to do. */
#pragma once

#include "tools/migrate/link.h"
#include "tools/migrate/outline.h"

/* Says what @remote is, as the source or the target. */
void cln_plan_print_server(const ClnRemote *remote);

/* Lists what is chosen of @source. Unless @present is NULL, it is what a target that will be
 * written to has so far. */
void cln_plan_print_families(const ClnOutline *source, const ClnOutline *present);
