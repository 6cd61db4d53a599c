/* events.h: the SCHEMA_CHANGE events for a client that has registered for them. */
#pragma once

#include "service/login.h"

/* Appends an EVENT frame for each difference that @login may see. */
void cln_cql_write_events(const ClnSchema *before, const ClnSchema *after, const ClnLogin *login,
                          guint version, ClnBuffer *out);
