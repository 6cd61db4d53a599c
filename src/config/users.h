/* users.h: reads SimpleAuthenticator's two files, passwd.properties and access.properties.
 * Threads: any, but only one at a time for each configuration. */
#pragma once

#include "config/config.h"
#include "config/report.h"

/* Reads the files that @config names, and sets its @access. A problem in them makes the
 * configuration unservable, and not invalid, so that `check` can still show the schema. */
void cln_users_read(ClnConfig *config, ClnReport *report);

/* Adds a warning to @config for each line of its AccessFile that names a keyspace or a family which
 * is not in @schema. It is not an error, since a client may create them later. */
void cln_users_check_grants(ClnConfig *config, const ClnSchema *schema);

/* Reads the files again, and returns @current without the users and rights that they no longer
 * allow. Returns NULL if there is nothing to revoke. An invalid line allows nothing, but a file
 * that cannot be read at all revokes nothing. */
ClnAccess *cln_users_revoke(const ClnConfig *config, const ClnAccess *current);
