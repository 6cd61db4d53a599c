#include "tools/bench/process.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/bench/error.h"
#include "tools/bench/loop.h"

gboolean cln_bench_process_cpu(GPid pid, guint64 *out, GError **error)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &used))
        return cln_bench_fail(error, CLN_BENCH_FAILED, "there is no process %d on this machine",
                              pid);
    *out = (guint64)used.tv_sec * CLN_BENCH_SECOND + (guint64)used.tv_nsec;
    return TRUE;
}

guint64 cln_bench_process_memory(GPid pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid), *pages = NULL;
    const char *second = g_file_get_contents(path, &pages, NULL, NULL) ? strchr(pages, ' ') : NULL;
    return second ? g_ascii_strtoull(second, NULL, 10) * (guint64)sysconf(_SC_PAGESIZE) : 0;
}

void cln_bench_process_detach(gpointer unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void cln_bench_process_end(GPid *pid)
{
    if (*pid && !kill(*pid, SIGKILL))
        TEMP_FAILURE_RETRY(waitpid(*pid, NULL, 0));
    *pid = 0;
}
