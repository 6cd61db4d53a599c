/* xml.h: families as storage-conf.xml defines them. */
#pragma once

#include "tools/migrate/outline.h"

/* Prints each of @families, which are ClnShape in an outline's order, inside its <Keyspace>. */
void cln_xml_print_families(const GPtrArray *families, FILE *out);
