#include "service/topology.h"

#include "base/arena.h"

enum {
    MAX_ENDPOINTS = 8, /* for each range: enough to fail over, and few enough for a small reply */
};

static char *format_token(const ClnPartitioner *partitioner, ClnBytes token)
{
    ClnBuffer text = {0};
    partitioner->format(token, &text);
    cln_buffer_append_byte(&text, '\0');
    return (char *)text.data;
}

char *cln_node_token(const ClnSchema *schema)
{
    return format_token(schema->partitioner, CLN_EMPTY);
}

const char *cln_node_data_center(const ClnService *service)
{
    const char *data_center = cln_store_info(service->store)->data_center;
    return data_center ? data_center : CLN_DATA_CENTER;
}

/* The ring */

static int compare_tokens(gconstpointer a, gconstpointer b)
{
    return cln_bytes_compare(*(const ClnBytes *)a, *(const ClnBytes *)b);
}

static int compare_addresses(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Returns the sorted tokens of all keys of two printable characters. They are spread about evenly
 * over the ring if the partitioner hashes, and over text keys if it preserves order. */
static GArray *sample_tokens(const ClnPartitioner *partitioner, ClnArena *arena)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(ClnBytes));
    g_auto(ClnBuffer) token = {0};
    for (guint8 key[2] = {' '}; key[0] <= '~'; key[0]++) {
        for (key[1] = ' '; key[1] <= '~'; key[1]++) {
            token.len = 0;
            partitioner->token_of(cln_bytes(key, sizeof key), &token);
            ClnBytes kept = cln_arena_copy(arena, cln_buffer_bytes(&token));
            g_array_append_val(tokens, kept);
        }
    }
    g_array_sort(tokens, compare_tokens);
    return tokens;
}

ClnTopology *cln_topology_new(GStrv addresses, const ClnPartitioner *partitioner)
{
    guint count = g_strv_length(addresses);
    ClnTopology *topology = g_atomic_rc_box_new(ClnTopology);
    *topology = (ClnTopology){g_strdupv(addresses), g_new0(char *, count + 1), count,
                              MIN(count, MAX_ENDPOINTS)};
    g_auto(ClnArena) arena = {0};
    g_autoptr(GArray) samples = count > 1 ? sample_tokens(partitioner, &arena) : NULL;
    for (guint i = 0; i < count; i++) {
        topology->tokens[i] =
            format_token(partitioner, i ? g_array_index(samples, ClnBytes, i * samples->len / count)
                                        : CLN_EMPTY);
    }
    /* Sorting makes all servers report the same ring, whatever the order in their files. */
    qsort(topology->addresses, count, sizeof(char *), compare_addresses);
    return topology;
}

static void topology_clear(gpointer data)
{
    ClnTopology *topology = data;
    g_strfreev(topology->addresses);
    g_strfreev(topology->tokens);
}

void cln_topology_unref(ClnTopology *topology)
{
    g_atomic_rc_box_release_full(topology, topology_clear);
}

ClnTopology *cln_node_topology(const ClnService *service, const ClnConnection *connection,
                               const ClnSchema *schema)
{
    if (service->topology)
        return g_atomic_rc_box_acquire(service->topology);
    char *addresses[] = {(char *)cln_node_address(service, connection), NULL};
    return cln_topology_new(addresses, schema->partitioner);
}
