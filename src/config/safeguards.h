/* safeguards.h: makes mistakes in the file fail safe. Most unknown names only get a warning. But if
 * a name looks like an attempt to ask for logins, TLS or a cluster, ignoring it would start an
 * unprotected or a local server, so the file is not served. */
#pragma once

#include "config/config.h"
#include "config/xml.h"

/* Reads an <Authenticator> that is directly inside <Storage>, and sets authenticator_line. */
void cln_safeguards_read_authenticator(ClnXmlNode *storage, ClnReport *report, ClnConfig *config);

/* Reports every such attempt among the nodes that no table has claimed, at any depth. */
void cln_safeguards_check_unclaimed(ClnXmlNode *storage, ClnReport *report);
