/* users.h: the two files of SimpleAuthenticator, passwd.properties and access.properties. */
#pragma once

#include "config/config.h"
#include "config/report.h"

/* Reads the files that @config names, and gives it its users. What is wrong with them makes the
 * configuration unservable, not invalid, so that its schema can still be shown. */
void cln_users_read(ClnConfig *config, ClnReport *report);

/* Adds a warning to @config for each line of its AccessFile that names a keyspace or a family
 * which @schema lacks. It is no error, since a client may yet make them. */
void cln_users_review_names(ClnConfig *config, const ClnSchema *schema);

/* Reads the files again, and returns the part of @current that they still allow; or NULL where
 * that is all of it. A line that cannot be used allows nothing. A file that cannot be read at all
 * withdraws nothing. */
ClnAccess *cln_users_withdraw(const ClnConfig *config, const ClnAccess *current);
