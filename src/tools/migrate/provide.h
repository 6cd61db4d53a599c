/* provide.h: gives each family of a source its place on a target. */
#pragma once

#include "tools/migrate/survey.h"

/* Makes what @target, which has @before, lacks of @source, and sets the twins in that. A family
 * with an obstacle is passed over, and any other that can have no twin is a fault in @tally.
 * Returns the target's outline, which holds the twins.
 *
 * The classic API makes nothing: the XML to add is then printed, and this fails. */
ClnOutline *cln_provide(ClnRemote *target, ClnOutline *source, const ClnOutline *before,
                        ClnTally *tally, GError **error);
