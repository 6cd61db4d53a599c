/* survey.h: the schema that a server has. */
#pragma once

#include "tools/migrate/link.h"
#include "tools/migrate/outline.h"
#include "tools/migrate/tally.h"

/* Returns what is chosen of the schema of @remote, which has been identified. Each CQL table that
 * the server hides from Thrift is a fault in @tally, unless that is NULL. */
ClnOutline *cln_survey(ClnRemote *remote, const ClnChoice *choice, ClnTally *tally, GError **error);

/* Returns what @target has of the keyspaces in @source. */
ClnOutline *cln_survey_target(ClnRemote *target, const ClnOutline *source, GError **error);
