/* process.h: reads the CPU time and memory of a process on this machine, and manages the
 * benchmark's child processes. */
#pragma once

#include <glib.h>

/* Reads the user and kernel CPU time of all its threads, in nanoseconds. */
gboolean cln_bench_process_cpu(GPid pid, guint64 *out, GError **error);

/* Resident bytes, or 0 where that cannot be read. */
guint64 cln_bench_process_memory(GPid pid);

/* Called in a child, right after the fork. The child then dies with its parent. It does not get the
 * terminal's Ctrl-C, because the parent still needs it to clean up. @unused is there for g_spawn.
 */
void cln_bench_process_detach(gpointer unused);

/* Kills the child, if *@pid is not 0, waits for its end and sets *@pid to 0. */
void cln_bench_process_end(GPid *pid);
