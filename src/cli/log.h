/* log.h: the server's log. Each message from g_message or g_warning becomes exactly one line on
 * standard error, with a timestamp. Control characters are escaped, including line breaks, so that
 * text from a client can neither forge a line nor control a terminal.
 * Threads: any thread may log. */
#pragma once

void cln_log_start(void);
