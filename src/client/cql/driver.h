/* driver.h: a client of Apache Cassandra 4 or later, over the native protocol. It finds the nodes,
 * keeps connections to them on threads of its own, and sends each request to one that has its row.
 * Threads: any, at once. What is patient waits for the network, and is not for an event loop. */
#pragma once

#include "model/partitioner.h"

typedef struct ClnDriver ClnDriver;

typedef struct {
    const char *const *contact_points; /* "HOST", "HOST:PORT" or "[ADDRESS]:PORT"; ends with NULL */
    const char *data_center;           /* the local one; NULL for the first contact's to answer */
    const char *user, *password;       /* NULL where the cluster asks for none */
    const char *tls_ca_file;           /* in PEM; NULL where there is no TLS */
    const char *tls_certificate_file, *tls_key_file; /* the driver's own; each may be NULL */
    gboolean tls_skips_names; /* takes a node's certificate whatever address that names */
    guint timeout_ms;         /* for a request that gives none, its retries included; not 0 */
    gsize most_answer_bytes;  /* in one exchange; a request that passes it is CLN_ERROR_INVALID */

    /* Called on a thread of the driver's, which it must not hold up, whenever the cluster's schema
     * has changed or such news may have been missed. */
    void (*schema_changed)(gpointer data);
    gpointer data;
} ClnDriverOptions;

/* Blocking. Copies the options. Fails, with each contact point's reason, where none lets it in. */
ClnDriver *cln_driver_open(const ClnDriverOptions *options, GError **error);

/* Has whatever waits for the cluster, now or later, fail within a moment, so that a silent node
 * does not hold up the close that follows. */
void cln_driver_interrupt(ClnDriver *driver);

/* No exchange may be under way. */
void cln_driver_close(ClnDriver *driver);

/* What does not change while the driver is open. */
typedef struct {
    const char *cluster_name;
    const char *release_version;
    const char *data_center; /* the local one */
    const ClnPartitioner *partitioner;
} ClnClusterFacts;

const ClnClusterFacts *cln_driver_facts(const ClnDriver *driver);

/* Returns the name of each node's data center, whether or not the node is up. The caller frees the
 * array. */
GPtrArray *cln_driver_data_centers(ClnDriver *driver);

/* Blocking. Waits until every node that is up has one version of the schema, or fails with
 * CLN_ERROR_TIMED_OUT. */
gboolean cln_driver_await_agreement(ClnDriver *driver, GError **error);

/* Counts are since the driver was opened. */
typedef struct {
    guint nodes, nodes_up;
    guint64 requests, retries, unavailable, timed_out;
} ClnDriverStats;

ClnDriverStats cln_driver_stats(ClnDriver *driver);
