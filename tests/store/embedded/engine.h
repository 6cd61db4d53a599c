/* engine.h: settings of the storage engine, drawn from the test's seed. */
#pragma once

#include "store/embedded/embedded.h"

/* Returns settings under which about @data_bytes fill many files in several levels, and the caches
 * hold anything from nothing to a fair share of them. They last as long as the process. */
ClnEmbeddedTuning random_tuning(gsize data_bytes);
