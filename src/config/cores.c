#include "config/cores.h"

#include <uv.h>

#include "config/cgroup.h"

/* Returns word number @index of the file as a positive number, or else 0. */
static guint64 read_number(const char *folder, const char *name, guint index)
{
    g_auto(GStrv) lines = cln_cgroup_read_lines(folder, name);
    g_auto(GStrv) words = g_strsplit(*lines ? *lines : "", " ", -1);
    guint64 number = 0;
    if (index < g_strv_length(words))
        g_ascii_string_to_unsigned(words[index], 10, 1, G_MAXINT64, &number, NULL);
    return number;
}

static guint cores_of_quota(guint64 quota, guint64 period)
{
    return quota && period ? (guint)MIN((quota + period - 1) / period, G_MAXUINT) : G_MAXUINT;
}

/* Without a quota, version 2 has "max" in its place, and version 1 has -1. */
guint cln_cores_of_cgroup(const char *root)
{
    g_auto(GStrv) folders = cln_cgroup_folders(root, "cpu");
    guint cores = G_MAXUINT;
    for (char **folder = folders; *folder; folder++) {
        guint version_2 =
            cores_of_quota(read_number(*folder, "cpu.max", 0), read_number(*folder, "cpu.max", 1));
        guint version_1 = cores_of_quota(read_number(*folder, "cpu.cfs_quota_us", 0),
                                         read_number(*folder, "cpu.cfs_period_us", 0));
        cores = MIN(cores, MIN(version_1, version_2));
    }
    return cores;
}

guint cln_usable_cores(void)
{
    static gsize cores;
    if (g_once_init_enter(&cores)) {
        guint by_affinity = uv_available_parallelism(), by_quota = cln_cores_of_cgroup("/");
        g_once_init_leave(&cores, MIN(by_affinity, by_quota));
    }
    return (guint)cores;
}

/* One core is left for flushes, compactions and workers. With a loop on every core, those would
 * preempt the loops, and each loop would wake up for fewer requests. */
guint cln_config_event_loops(const ClnConfig *config)
{
    return config->event_loops ? config->event_loops : MAX(cln_usable_cores() - 1, 1);
}
