/* process.h: processes on this machine: what they use, and how the benchmark's own begin and end.
 */
#pragma once

#include <glib.h>

/* Nanoseconds of CPU used so far by every thread, in the kernel too. */
gboolean cln_bench_process_cpu(GPid pid, guint64 *out, GError **error);

/* Resident bytes, or 0 where that cannot be read. */
guint64 cln_bench_process_memory(GPid pid);

/* For a child, right after the fork. It will not get the terminal's Ctrl-C, since its parent still
 * has to speak to it then, nor will it outlive the parent. Takes a NULL, to serve g_spawn. */
void cln_bench_process_detach(gpointer unused);

/* Kills the child, if *@pid is not 0, waits for its end and sets *@pid to 0. */
void cln_bench_process_end(GPid *pid);
