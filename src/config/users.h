/* users.h: the two files of SimpleAuthenticator, passwd.properties and access.properties. */
#pragma once

#include "config/config.h"
#include "config/report.h"

/* Reads the files that @config names. What is wrong with them makes the configuration unservable,
 * not invalid, since whoever checks a file may be unable to read the passwords. */
ClnAccess *cln_users_read(const ClnConfig *config, ClnReport *report);
