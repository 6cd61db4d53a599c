/* log.h: the server's log: a line on standard error for each of GLib's messages. */
#pragma once

void cln_log_start(void);
