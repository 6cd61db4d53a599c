/* dry.h: a driver without threads or sockets. Whoever has it moves its links' bytes by hand.
 * Its ring has the nodes 1 to 3 in the local data center and 4 in another, all up. Node N has the
 * address 127.0.0.N, the token 10 * N, and a host id that is less for a greater N. The keyspace
 * "two" has two local copies. */
#pragma once

#include "client/cql/link.h"

enum {
    DRY_NODES = 4,
    DRY_TIMEOUT_MS = 1000,
};

typedef struct {
    ClnDriver driver;
    ClnWorker worker;
    guint started, done; /* exchanges */
} Dry;

Dry *dry_new(void);
/* Every exchange that was started must be done, and freed. */
void dry_free(Dry *dry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dry, dry_free)

/* Returns its member, whose address and host id are as above. */
const ClnMember *dry_add_node(ClnRing *ring, guint number, const char *data_center,
                              const char *rack);
ClnPeer *dry_node(const Dry *dry, guint number);
guint dry_number_of(const ClnPeer *peer);

void dry_start(Dry *dry, ClnExchange *exchange);
/* Ends what is left of it, as if its time were up. */
void dry_expire(Dry *dry, ClnExchange *exchange);
