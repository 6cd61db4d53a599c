/* survey-cql.h: the part of a 19.x server's schema that only CQL shows. */
#pragma once

#include "tools/migrate/survey.h"

/* Adds the members that begin with "cql_" to the definitions in @outline. The other arguments are
 * cln_survey's. */
gboolean cln_survey_cql(ClnRemoteLink *link, ClnOutline *outline, const ClnChoice *choice,
                        ClnTally *tally, GError **error);
