/* driver.h: a client of Apache Cassandra 4 or later, over the native protocol. It discovers the
 * nodes, keeps connections to them on its own threads, and sends each request to a replica.
 * Threads: any, at once. A blocking call waits for the network, so it is not for an event loop. */
#pragma once

#include "model/partitioner.h"

typedef struct ClnDriver ClnDriver;

typedef struct {
    const char *const *contact_points; /* as for cln_contact_parse; ends with NULL */
    const char *data_center;     /* the local one; NULL for that of the first node that responds */
    const char *user, *password; /* NULL if the cluster needs no login */
    const char *tls_ca_file;     /* in PEM; NULL for no TLS */
    const char *tls_certificate_file, *tls_key_file; /* the driver's own; each may be NULL */
    gboolean tls_skips_names; /* accepts a node's certificate whichever host it names */
    guint timeout_ms;         /* the default for a request, including its retries; not 0 */
    gsize max_response_bytes; /* per request group; a request past it gets CLN_ERROR_INVALID */

    /* Called when the cluster's schema has changed, or when the driver may have missed a change. It
     * runs on one of the driver's threads, and must not block. */
    void (*schema_changed)(gpointer data);
    gpointer data;
} ClnDriverOptions;

/* Blocking. Copies the options. If no contact point works, the error has the reason for each. */
ClnDriver *cln_driver_open(const ClnDriverOptions *options, GError **error);

/* Makes all current and future requests fail within about 100 ms. Call it before joining threads
 * that use the driver, so that an unresponsive node does not delay the shutdown. */
void cln_driver_interrupt(ClnDriver *driver);

/* No request may be in flight. */
void cln_driver_close(ClnDriver *driver);

/* This does not change while the driver is open. */
typedef struct {
    const char *cluster_name;
    const char *release_version;
    const char *data_center; /* the local one */
    const ClnPartitioner *partitioner;
} ClnClusterInfo;

const ClnClusterInfo *cln_driver_cluster_info(const ClnDriver *driver);

/* Returns one data center name for each node, up or down. The caller frees the array. */
GPtrArray *cln_driver_data_centers(ClnDriver *driver);

/* Blocking. Waits until all nodes that are up have the same schema version, or fails with
 * CLN_ERROR_TIMED_OUT. */
gboolean cln_driver_await_schema_agreement(ClnDriver *driver, GError **error);

typedef struct {
    guint nodes, nodes_up;
    guint64 requests, retries, unavailable, timed_out; /* since the driver was opened */
} ClnDriverStats;

ClnDriverStats cln_driver_stats(ClnDriver *driver);
