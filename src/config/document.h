/* document.h: an XML file to a tree of nodes. The only user of libxml2. */
#pragma once

#include "config/node.h"
#include "config/report.h"

/* Returns the root element, or NULL with an error in @report. Opens no file but @path. */
ClnNode *cln_document_read(const char *path, ClnReport *report);
