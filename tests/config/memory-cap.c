/* Finding a cgroup's limits, in a tree of files like the kernel's, and fitting the settings to
 * them. */
#include "config/memory-cap.h"

#include <glib/gstdio.h>

#include "config/cores.h"
#include "fixture.h"

#define V1_MOUNT(subtree) "36 32 0:33 " subtree " /cg/memory rw - cgroup cgroup rw,memory\n"
#define V1_CPU_MOUNT "35 32 0:32 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
#define V2_MOUNT "30 24 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define NO_V1_LIMIT "9223372036854771712\n"

typedef struct {
    guint64 mb;
    guint cores;
} Limits;

/* @files has a path and then its text, and ends with NULL. */
static Limits limits_in(const char *const *files)
{
    g_autofree char *root = g_build_filename(scratch_dir, "root", NULL);
    for (const char *const *file = files; *file; file += 2) {
        g_autofree char *path = g_build_filename(root, file[0], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
        g_assert_true(g_file_set_contents_full(path, file[1], -1, 0, 0600, NULL));
    }
    Limits limits = {cln_memory_cap_of_cgroup(root).mb, cln_cores_of_cgroup(root)};
    for (const char *const *file = files; *file; file += 2) {
        g_autofree char *path = g_build_filename(root, file[0], NULL);
        while (g_str_has_prefix(path, root) && !g_remove(path))
            *strrchr(path, '/') = '\0';
    }
    return limits;
}

#define LIMITS_IN(mounts, cgroups, ...)                                                            \
    limits_in((const char *const[]){"proc/self/mountinfo", (mounts), "proc/self/cgroup", cgroups,  \
                                    __VA_ARGS__, NULL})
#define LIMIT_IN(...) LIMITS_IN(__VA_ARGS__).mb
#define CORES_IN(...) LIMITS_IN(__VA_ARGS__).cores

static void test_cgroups(void)
{
    g_assert_cmpuint(LIMIT_IN(V2_MOUNT, "0::/a/b\n", "cg/a/b/memory.max", "max\n"), ==, 0);
    g_assert_cmpuint(LIMIT_IN(V2_MOUNT, "0::/\n", "cg/memory.max", "268435456\n"), ==, 256);
    g_assert_cmpuint(LIMIT_IN(V2_MOUNT, "0::/a/b\n", "cg/a/b/memory.max", "536870912\n",
                              "cg/a/memory.high", "268435456\n", "cg/c/memory.max", "1048576\n"),
                     ==, 256);
    g_assert_cmpuint(
        LIMIT_IN(V1_MOUNT("/"), "4:memory:/a\n", "cg/memory/a/memory.limit_in_bytes", NO_V1_LIMIT),
        ==, 0);
    g_assert_cmpuint(LIMIT_IN(V2_MOUNT V1_MOUNT("/"), "5:cpu:/c\n4:memory:/a/b\n0::/\n",
                              "cg/memory/a/b/memory.limit_in_bytes", NO_V1_LIMIT,
                              "cg/memory/a/memory.limit_in_bytes", "134217728\n"),
                     ==, 128);
    g_assert_cmpuint(LIMIT_IN(V1_MOUNT("/docker/x"), "4:memory:/docker/x\n",
                              "cg/memory/memory.stat",
                              "rss 1\nhierarchical_memory_limit 134217728\n"),
                     ==, 128);
    g_assert_cmpuint(limits_in((const char *const[]){NULL}).mb, ==, 0);
}

static void test_cpu_quotas(void)
{
    g_assert_cmpuint(CORES_IN(V2_MOUNT, "0::/a\n", "cg/a/cpu.max", "max 100000\n"), ==, G_MAXUINT);
    g_assert_cmpuint(CORES_IN(V2_MOUNT, "0::/\n", "cg/cpu.max", "5000 100000\n"), ==, 1);
    g_assert_cmpuint(CORES_IN(V2_MOUNT, "0::/a/b\n", "cg/a/b/cpu.max", "800000 100000\n",
                              "cg/a/cpu.max", "250000 100000\n"),
                     ==, 3);
    g_assert_cmpuint(CORES_IN(V1_CPU_MOUNT, "4:cpuset:/b\n3:cpu,cpuacct:/a\n",
                              "cg/cpu/cpu.cfs_quota_us", "-1\n", "cg/cpu/cpu.cfs_period_us",
                              "100000\n", "cg/cpu/a/cpu.cfs_quota_us", "200000\n",
                              "cg/cpu/a/cpu.cfs_period_us", "50000\n"),
                     ==, 4);
}

static void test_fitting(void)
{
    static const struct {
        const char *xml;
        guint usable_mb, memory_mb, buffered_mb;
        gboolean has_note, warns;
    } cases[] = {
        {STORAGE(""), 1536, 512, 1024},
        {STORAGE(""), 600, 200, 400, TRUE},
        {STORAGE(""), 112, 64, 48, TRUE},
        {STORAGE(""), 56, 64, 16, TRUE, TRUE},
        {STORAGE("<MemoryInMB>512</MemoryInMB>"), 600, 512, 88, TRUE},
        {STORAGE("<MaxBufferedInMB>300</MaxBufferedInMB>"), 600, 300, 300, TRUE},
        {STORAGE("<MemoryInMB>512</MemoryInMB><MaxBufferedInMB>99</MaxBufferedInMB>"), 600, 512, 99,
         FALSE, TRUE},
        {STORAGE("<Cluster>127.0.0.1:1</Cluster>"), 600, 512, 536, TRUE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ClnConfig) config = load(cases[i].xml);
        guint n_warnings = config->warnings->len;
        cln_config_fit_memory(config, (ClnMemoryCap){"a cap", 9999, cases[i].usable_mb});
        g_assert_cmpuint(config->memory_mb, ==, cases[i].memory_mb);
        g_assert_cmpuint(config->max_buffered_mb, ==, cases[i].buffered_mb);
        g_assert_cmpint(config->memory_note != NULL, ==, cases[i].has_note);
        g_assert_cmpuint(config->warnings->len - n_warnings, ==, (guint)cases[i].warns);
    }
}

void add_memory_cap_tests(void)
{
    g_test_add_func("/config/memory-cap/cgroups", test_cgroups);
    g_test_add_func("/config/cores/quotas", test_cpu_quotas);
    g_test_add_func("/config/memory-cap/fitting", test_fitting);
}
