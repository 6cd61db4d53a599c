#include "service/topology.h"

#include "base/arena.h"

enum {
    MOST_HOLDERS = 8, /* of one range: enough to fail over, and a reply of modest size */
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

/* Those of all keys of two printable characters, in order. They are about evenly spread over the
 * ring of a partitioner that hashes, and over text for one that does not. */
static GArray *sample_tokens(const ClnPartitioner *partitioner, ClnArena *arena)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(ClnBytes));
    g_auto(ClnBuffer) token = {0};
    for (guint8 key[2] = {' '}; key[0] <= '~'; key[0]++) {
        for (key[1] = ' '; key[1] <= '~'; key[1]++) {
            token.len = 0;
            partitioner->token_of(cln_bytes(key, sizeof key), &token);
            ClnBytes kept = cln_arena_keep(arena, cln_buffer_bytes(&token));
            g_array_append_val(tokens, kept);
        }
    }
    g_array_sort(tokens, compare_tokens);
    return tokens;
}

static ClnTopology *topology_new(const char *const *addresses, guint count,
                                 const ClnPartitioner *partitioner)
{
    ClnTopology *topology = g_atomic_rc_box_new(ClnTopology);
    *topology = (ClnTopology){g_new0(char *, count + 1), g_new0(char *, count + 1), count,
                              MIN(count, MOST_HOLDERS)};
    g_auto(ClnArena) arena = {0};
    g_autoptr(GArray) samples = count > 1 ? sample_tokens(partitioner, &arena) : NULL;
    for (guint i = 0; i < count; i++) {
        topology->addresses[i] = g_strdup(addresses[i]);
        topology->tokens[i] =
            format_token(partitioner, i ? g_array_index(samples, ClnBytes, i * samples->len / count)
                                        : CLN_EMPTY);
    }
    /* So that servers agree, in whichever order their files list them. */
    qsort(topology->addresses, count, sizeof(char *), compare_addresses);
    return topology;
}

ClnTopology *cln_topology_new(GStrv addresses, const ClnPartitioner *partitioner)
{
    return topology_new((const char *const *)addresses, g_strv_length(addresses), partitioner);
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
    const char *address = cln_node_address(service, connection);
    return topology_new(&address, 1, schema->partitioner);
}
