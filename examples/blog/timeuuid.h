/* timeuuid.h: version 1 UUIDs, as text. Times are in microseconds since 1970. */
#pragma once

#include <glib.h>

/* The node is random, so that links do not publish this host's MAC address. */
char *timeuuid_new(gint64 when);
gboolean timeuuid_is_valid(const char *text);
/* 0 where @text is not a TimeUUID, or is from before 1970. */
gint64 timeuuid_time(const char *text);
