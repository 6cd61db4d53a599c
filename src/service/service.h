/* service.h: the state that all front ends share: the store, the configuration, the users and the
 * metrics. A server has one ClnService.
 * Ownership: the service borrows its configuration, and owns the rest.
 * Threads: any, but opening, reloading and closing must not overlap. */
#pragma once

#include "config/config.h"
#include "service/call-metrics.h"
#include "service/login.h"
#include "store/admin.h"
#include "store/embedded/embedded.h"

typedef struct ClnTopology ClnTopology; /* see topology.h */

typedef struct {
    /* The configuration at startup. A reload does not update its schema, users or text. */
    const ClnConfig *config;
    ClnStore *store;
    struct ClnDriver *driver; /* to the cluster that CQL is relayed to; NULL if CQL runs here */
    ClnLimits limits;         /* of the ports that serve data */
    ClnAuthenticator *authenticator; /* NULL where there are no logins */
    ClnCallMetrics *metrics;
    ClnTopology *topology; /* NULL unless the file lists the servers */

    /* Private. */
    GMutex mutex;
    char *config_text;
} ClnService;

/* Opens the store, and applies the schema in @config to it. @config must outlive the service. */
gboolean cln_service_open(ClnService *service, const ClnConfig *config, ClnOpenProgress progress,
                          GError **error);
gboolean cln_service_close(ClnService *service, GError **error);

/* A dry run of cln_service_open: returns the schema that the service would have, or fails with the
 * same error. It changes no file and contacts no cluster, so with a cluster it returns just the
 * file's schema. If a server is running on the data, that is not a failure, and it sets
 * *@out_is_in_use. */
ClnSchema *cln_service_dry_run(const ClnConfig *config, gboolean *out_is_in_use, GError **error);

/* Applies the schema and the users of @config: all of them, or on failure none. */
gboolean cln_service_reload(ClnService *service, const ClnConfig *config, GError **error);

/* Revokes the logins and rights that the password and access files of @config no longer give, and
 * grants nothing. A reload calls this first, so that revocations take effect even if the rest of
 * the reload fails. Returns whether anything was revoked. */
gboolean cln_service_revoke(ClnService *service, const ClnConfig *config);

/* Edits @draft, which is a copy of the schema, with the functions of model/change.h. */
typedef gboolean (*ClnChangeFunc)(ClnSchema *draft, gpointer data, GError **error);

/* Blocking. Applies a client's schema change, atomically and durably, and logs it. */
gboolean cln_service_change_schema(ClnService *service, const ClnLogin *login, ClnChangeFunc change,
                                   gpointer data, GError **error);

/* A call that has been answered. */
typedef struct {
    ClnCallKind kind;
    ClnCallOutcome outcome;
    gint64 microseconds;
    const char *peer;
    const char *trace; /* the trace id, if the client asked for tracing, or NULL */
    gboolean was_on_worker;
    /* Set if the call was delayed on purpose, as a failed login is, so that it is not logged as
     * slow. */
    gboolean waits_by_design;
} ClnCallRecord;

/* Adds the call to the metrics, and logs it if it was slow or traced. */
void cln_service_record_call(ClnService *service, const ClnCallRecord *call);

/* As cln_embedded_serve_status. With a cluster, it does nothing. */
void cln_service_serve_status(ClnService *service, json_t *(*report)(gpointer data), gpointer data);

/* Returns storage-conf.xml as it was last loaded, without its secrets. The caller frees it. */
char *cln_service_config_text(ClnService *service);

/* MaxReplySizeInMB, in bytes. */
static inline gsize cln_service_reply_limit(const ClnService *service)
{
    return (gsize)service->config->max_reply_mb << 20;
}

/* Refuses a request that would exceed @limit, which is CLN_LIMIT_REPLY or CLN_LIMIT_BUFFERED: it
 * sets @error, logs and counts the refusal, and returns FALSE. @family is named in the error, and
 * may be NULL. */
gboolean cln_service_refuse(const ClnService *service, const ClnConnection *connection,
                            ClnLimit limit, const ClnFamily *family, GError **error);

/* Reserves @size more bytes in @out, for the reply that begins at offset @start. It fails as
 * cln_service_refuse does if the reply would be too large, or as cln_reservation_reserve does. */
gboolean cln_service_reserve_reply(const ClnService *service, const ClnConnection *connection,
                                   ClnReservation *memory, ClnBuffer *out, gsize start, gsize size,
                                   const ClnFamily *family, GError **error);
