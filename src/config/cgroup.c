#include "config/cgroup.h"

GStrv cln_cgroup_read_lines(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
}

static gboolean lists(const char *list, const char *controller)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    return g_strv_contains((const char *const *)items, controller);
}

/* A line of /proc/self/cgroup is "4:memory:/a/b" in version 1, and "0::/a/b" in version 2. */
static char *find_own_cgroup(const char *root, const char *controller, gboolean is_version_2)
{
    g_auto(GStrv) lines = cln_cgroup_read_lines(root, "proc/self/cgroup");
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) == 3 &&
            (is_version_2 ? !*fields[1] : lists(fields[1], controller)))
            return g_strdup(fields[2]);
    }
    return NULL;
}

/* A line of mountinfo is "36 32 0:33 SUBTREE MOUNT-POINT ... - TYPE SOURCE OPTIONS". */
static void add_mount(const char *root, const char *controller, const char *line,
                      GStrvBuilder *folders)
{
    const char *dash = strstr(line, " - ");
    g_auto(GStrv) fields = g_strsplit(line, " ", -1),
                  kind = g_strsplit(dash ? dash + 3 : "", " ", -1);
    if (g_strv_length(fields) < 5 || g_strv_length(kind) < 3)
        return;
    gboolean is_version_2 = g_str_equal(kind[0], "cgroup2");
    if (!is_version_2 && !(g_str_equal(kind[0], "cgroup") && lists(kind[2], controller)))
        return;
    g_autofree char *own = find_own_cgroup(root, controller, is_version_2);
    g_autofree char *subtree = g_strcompress(fields[3]), *mount_point = g_strcompress(fields[4]);
    if (!own || !g_str_has_prefix(own, subtree))
        return;

    g_autoptr(GString) folder = g_string_new(root);
    g_string_append(folder, mount_point);
    g_strv_builder_add(folders, folder->str);
    g_auto(GStrv) names = g_strsplit(own + strlen(subtree), "/", -1);
    for (char **name = names; *name; name++) {
        g_string_append_printf(folder, "/%s", *name);
        g_strv_builder_add(folders, folder->str);
    }
}

GStrv cln_cgroup_folders(const char *root, const char *controller)
{
    g_auto(GStrv) mounts = cln_cgroup_read_lines(root, "proc/self/mountinfo");
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    for (char **mount = mounts; *mount; mount++)
        add_mount(root, controller, *mount, folders);
    return g_strv_builder_end(folders);
}
