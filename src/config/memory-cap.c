#include "config/memory-cap.h"

#include <sys/resource.h>

#include "config/cgroup.h"

enum {
    MIN_BUFFERED_MB = 16,
    DEFAULT_STACK_MB = 8,
    LIBRARIES_MB = 256, /* of addresses, for code and other mapped files */
};

static ClnMemoryCap tighter(ClnMemoryCap a, ClnMemoryCap b)
{
    return !a.name || (b.name && b.usable_mb < a.usable_mb) ? b : a;
}

/* Cgroups */

/* Reads the number that follows @prefix on a line of the file. Without a limit, version 2 has "max"
 * there, and version 1 a number near 2^63. An eighth is left for what the kernel charges to the
 * cgroup: socket buffers, and file pages that are not yet written. */
static ClnMemoryCap read_limit(const char *folder, const char *name, const char *prefix)
{
    g_auto(GStrv) lines = cln_cgroup_read_lines(folder, name);
    guint64 bytes;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, prefix) &&
            g_ascii_string_to_unsigned(*line + strlen(prefix), 10, 1, G_MAXINT64 / 2, &bytes, NULL))
            return (ClnMemoryCap){"the cgroup's memory limit", bytes >> 20,
                                  (bytes - bytes / 8) >> 20};
    }
    return (ClnMemoryCap){0};
}

/* In a container, the cgroups above the mount are hidden. Version 1 still reports their limit. */
static ClnMemoryCap read_limits(const char *folder)
{
    return tighter(
        tighter(read_limit(folder, "memory.max", ""), read_limit(folder, "memory.high", "")),
        tighter(read_limit(folder, "memory.limit_in_bytes", ""),
                read_limit(folder, "memory.stat", "hierarchical_memory_limit ")));
}

ClnMemoryCap cln_memory_cap_of_cgroup(const char *root)
{
    g_auto(GStrv) folders = cln_cgroup_folders(root, "memory");
    ClnMemoryCap cap = {0};
    for (char **folder = folders; *folder; folder++)
        cap = tighter(cap, read_limits(*folder));
    return cap;
}

/* Resource limits */

/* These limits count addresses, whether or not they are backed by memory: all of each thread's
 * stack, and the holes that the allocator keeps for reuse. Under large requests of many sizes,
 * those were measured at 2.5 times the settings, so only a quarter of the rest counts. */
static ClnMemoryCap read_rlimit(int resource, const char *name, guint64 fixed_mb)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY)
        return (ClnMemoryCap){0};
    guint64 mb = limit.rlim_cur >> 20;
    return (ClnMemoryCap){name, mb, (mb - MIN(mb, fixed_mb)) / 4};
}

ClnMemoryCap cln_memory_cap_find(guint n_threads)
{
    ClnMemoryCap stack = read_rlimit(RLIMIT_STACK, "ulimit -s", 0);
    guint64 stacks_mb = n_threads * (stack.name ? stack.mb : DEFAULT_STACK_MB);
    return tighter(cln_memory_cap_of_cgroup("/"),
                   tighter(read_rlimit(RLIMIT_DATA, "ulimit -d", stacks_mb),
                           read_rlimit(RLIMIT_AS, "ulimit -v", stacks_mb + LIBRARIES_MB)));
}

/* The settings */

/* Returns what @other_mb leaves of @cap, from @min_mb up to @default_mb. */
static guint rest_of(ClnMemoryCap cap, guint64 other_mb, guint min_mb, guint default_mb)
{
    return (guint)CLAMP(cap.usable_mb - MIN(cap.usable_mb, other_mb), min_mb, default_mb);
}

void cln_config_fit_memory(ClnConfig *config, ClnMemoryCap cap)
{
    /* With a cluster there is no store to size, and the process needs just the minimum. */
    guint memory = config->cluster ? CLN_MIN_MEMORY_MB : config->memory_mb;
    guint buffered = config->max_buffered_mb;
    guint64 total = (guint64)memory + buffered;
    if (!cap.name || total <= cap.usable_mb)
        return;
    /* If both are left out, they keep the proportion of their defaults. */
    if (!config->is_memory_stated)
        memory = rest_of(
            cap, config->is_max_buffered_stated ? buffered : cap.usable_mb * buffered / total,
            CLN_MIN_MEMORY_MB, memory);
    if (!config->is_max_buffered_stated)
        buffered = rest_of(cap, memory, MIN_BUFFERED_MB, buffered);

    g_autofree char *settings =
        config->cluster
            ? g_strdup_printf("MaxBufferedInMB is %u", buffered)
            : g_strdup_printf("MemoryInMB is %u and MaxBufferedInMB is %u", memory, buffered);
    if ((guint64)memory + buffered < total)
        config->memory_note = g_strdup_printf("%s, to fit %s of %" G_GUINT64_FORMAT " MB", settings,
                                              cap.name, cap.mb);
    if ((guint64)memory + buffered > cap.usable_mb)
        g_ptr_array_add(config->warnings,
                        g_strdup_printf("%s: %s, so the server may take %" G_GUINT64_FORMAT
                                        " MB, but %s of %" G_GUINT64_FORMAT
                                        " MB leaves room for %" G_GUINT64_FORMAT
                                        "; it may be killed under load",
                                        config->path, settings, (guint64)memory + buffered,
                                        cap.name, cap.mb, cap.usable_mb));
    if (!config->cluster)
        config->memory_mb = memory;
    config->max_buffered_mb = buffered;
}
