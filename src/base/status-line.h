/* status-line.h: a progress line on standard error, redrawn in place. Nothing is drawn unless
 * standard error is a terminal.
 * Threads: one at a time. */
#pragma once

#include <glib.h>

gboolean cln_status_line_is_shown(void);

/* Draws @title, a progress bar and @text. @fraction is how full the bar is, from 0 to 1. If it is
 * negative, there is no bar. */
void cln_status_line_show(const char *title, double fraction, const char *text);

void cln_status_line_clear(void);
