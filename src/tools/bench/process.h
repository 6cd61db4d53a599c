/* process.h: the server processes on this machine. It reads their use of CPU, memory and disk, and
 * runs the two that the benchmark starts as its children. */
#pragma once

#include "tools/bench/protocol.h"

/* Reads the user and kernel CPU time of all its threads, in nanoseconds. */
gboolean cln_bench_process_cpu(GPid pid, guint64 *out, GError **error);

/* The same with its child processes, both those that run and those that have ended. */
gboolean cln_bench_process_cpu_with_children(GPid pid, guint64 *out, GError **error);

/* Resident bytes, or 0 where that cannot be read. */
guint64 cln_bench_process_memory(GPid pid);

/* The bytes that it has caused to be written to storage since it started, or 0 where that cannot be
 * read. Sockets do not count, and neither does a file system that is in memory. */
guint64 cln_bench_process_written(GPid pid);

/* The disk space of everything in @folder, as du counts it. Files may come and go meanwhile. */
guint64 cln_bench_disk_usage(const char *folder);

/* Kills the child, if *@pid is not 0, waits for its end and sets *@pid to 0. */
void cln_bench_process_end(GPid *pid);

/* Starts the null server, which acknowledges every request as a write, without parsing it. A call
 * costs it only one read and one write on a socket. That cost is the "floor": no real server on
 * this machine can use much less CPU for a call.
 *
 * It forks, so the process must have no other thread. Fills in all of @target but its timeout. The
 * caller ends the process with cln_bench_process_end. */
gboolean cln_bench_null_server_start(ClnBenchTarget *target, GError **error);

/* A `colonnade serve` with default settings, a free port on loopback and a temporary data folder.
 * All zeros is one that has not been started. */
typedef struct {
    char *folder;
    GPid pid;
} ClnBenchTempServer;

/* Serves @target's protocol, and fills in its host, port, pid and folder. The caller removes the
 * server even if this fails. */
gboolean cln_bench_temp_server_start(ClnBenchTempServer *server, ClnBenchLoop *loop,
                                     ClnBenchTarget *target, GError **error);

/* Appends the last lines of the server's log to @error's message. */
void cln_bench_temp_server_explain(const ClnBenchTempServer *server, GError *error);

/* Kills the server and deletes its folder. */
gboolean cln_bench_temp_server_remove(ClnBenchTempServer *server, GError **error);
