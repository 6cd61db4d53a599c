#include "net/hosts.h"

#include <string.h>

struct ClnHosts {
    GMutex mutex;
    GHashTable *by_ip; /* of ClnHostCount, which has the key */
};

ClnHosts *cln_hosts_new(void)
{
    ClnHosts *hosts = g_new(ClnHosts, 1);
    g_mutex_init(&hosts->mutex);
    hosts->by_ip = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return hosts;
}

void cln_hosts_free(ClnHosts *hosts)
{
    g_hash_table_unref(hosts->by_ip);
    g_mutex_clear(&hosts->mutex);
    g_free(hosts);
}

void cln_hosts_count(ClnHosts *hosts, const ClnAddress *peer, int change)
{
    if (!hosts)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hosts->mutex);
    ClnHostCount *host = g_hash_table_lookup(hosts->by_ip, peer->ip);
    if (!host) {
        host = g_memdup2(&(ClnHostCount){*peer}, sizeof *host);
        host->address.port = 0;
        g_hash_table_insert(hosts->by_ip, host->address.ip, host);
    }
    host->connections += (guint)change;
    if (!host->connections)
        g_hash_table_remove(hosts->by_ip, peer->ip);
}

static gint compare_hosts(gconstpointer left, gconstpointer right)
{
    const ClnHostCount *a = left, *b = right;
    if (a->connections != b->connections)
        return a->connections < b->connections ? 1 : -1;
    return strcmp(a->address.ip, b->address.ip);
}

GArray *cln_hosts_list(ClnHosts *hosts)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(ClnHostCount));
    GHashTableIter iter;
    g_mutex_lock(&hosts->mutex);
    g_hash_table_iter_init(&iter, hosts->by_ip);
    for (gpointer host; g_hash_table_iter_next(&iter, NULL, &host);)
        g_array_append_vals(list, host, 1);
    g_mutex_unlock(&hosts->mutex);
    g_array_sort(list, compare_hosts);
    return list;
}
