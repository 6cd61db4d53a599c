/* mock-driver.h: a driver without threads or sockets. The test moves its connections' bytes.
 * Its ring has nodes 1 to 3 in the local data center and node 4 in another, all up. Node N has the
 * address 127.0.0.N and the token 10 * N. Host ids decrease as N increases. The keyspace "two" has
 * two local replicas. */
#pragma once

#include "client/cql/dispatcher.h"

enum {
    MOCK_NODES = 4,
    MOCK_TIMEOUT_MS = 1000,
};

typedef struct {
    ClnDriver driver;
    uv_loop_t uv;
    ClnDispatcher dispatcher;
    guint started, done; /* request groups */
} Mock;

Mock *mock_new(void);
/* Every group that was started must be done, and freed. */
void mock_free(Mock *mock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mock, mock_free)

/* Adds node @number, with the address, token and host id described above. */
const ClnRingMember *mock_add_node(ClnRing *ring, guint number, const char *data_center,
                                   const char *rack);
ClnClusterNode *mock_node(const Mock *mock, guint number);
guint mock_number_of(const ClnClusterNode *node);

void mock_start(Mock *mock, ClnRequestGroup *group);
/* Times out the group's remaining requests. */
void mock_expire(ClnRequestGroup *group);
