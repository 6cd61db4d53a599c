/* service.h: what all front ends share: the store, and the settings that it runs under.
 * Threads: any, except for opening, reloading and closing, which take turns. */
#pragma once

#include "config/config.h"
#include "service/login.h"
#include "service/meter.h"
#include "store/admin.h"
#include "store/embedded/embedded.h"

typedef struct ClnTopology ClnTopology; /* see node.h */

typedef struct {
    const ClnConfig *config; /* as at the start. Its schema, users and text are not kept up */
    ClnStore *store;
    struct ClnDriver *upstream; /* the cluster to which CQL is relayed; NULL where it runs here */
    ClnLimits limits;           /* of the ports that serve data */
    ClnAuthenticator *authenticator; /* NULL where there are no logins */
    ClnMeter *meter;                 /* NULL where there is no MetricsPort */
    ClnTopology *topology;           /* NULL unless the file lists the servers */

    /* Private. */
    GMutex mutex;
    char *config_text;
} ClnService;

/* Opens the store and brings its schema in line with @config, which is borrowed. */
gboolean cln_service_open(ClnService *service, const ClnConfig *config, ClnOpenProgress progress,
                          GError **error);
gboolean cln_service_close(ClnService *service, GError **error);

/* Returns the schema that a service with @config would have, or fails as cln_service_open would. It
 * changes no file and contacts no cluster, so with one it knows only the file's schema. Sets
 * *@out_is_in_use where a server is running on the data, which is no failure. */
ClnSchema *cln_service_rehearse(const ClnConfig *config, gboolean *out_is_in_use, GError **error);

/* Takes up the schema and the users of @config, whole or not at all. */
gboolean cln_service_reload(ClnService *service, const ClnConfig *config, GError **error);

/* Takes away at once the logins and the rights that the users' files of @config no longer give, and
 * grants nothing. For the start of a reload, which may then be refused. Returns whether there was
 * anything to take away. */
gboolean cln_service_withdraw(ClnService *service, const ClnConfig *config);

/* Changes a copy of the schema, with the functions of change.h. */
typedef gboolean (*ClnChangeFunc)(ClnSchema *draft, gpointer data, GError **error);

/* Makes a client's change to the schema, whole and durably or not at all. Blocking. */
gboolean cln_service_change(ClnService *service, ClnChangeFunc change, gpointer data,
                            GError **error);

/* A call that has been answered. */
typedef struct {
    ClnCallKind kind;
    ClnCallOutcome outcome;
    gint64 microseconds;
    const char *peer;
    const char *trace; /* the id under which the client has asked to have it logged, or NULL */
    gboolean was_on_worker;
    gboolean waits_by_design; /* so it is never logged as slow */
} ClnCallRecord;

/* Counts the call, and logs it if it is slow or traced. */
void cln_service_observe(ClnService *service, const ClnCallRecord *call);

/* Returns the file as last loaded, without its secrets. The caller frees it. */
char *cln_service_config_text(ClnService *service);

static inline gsize cln_service_reply_limit(const ClnService *service)
{
    return (gsize)service->config->max_reply_mb << 20;
}

/* Says, logs and counts that a reply would pass @limit: that one, or CLN_LIMIT_BUFFERED. Yields
 * FALSE. @family may be NULL. */
gboolean cln_service_refuse_reply(const ClnService *service, const ClnConnection *connection,
                                  ClnLimit limit, const ClnFamily *family, GError **error);

/* Makes room in @out for @size more bytes of the reply that begins at @start, or refuses so. */
gboolean cln_service_make_room(const ClnService *service, const ClnConnection *connection,
                               ClnTrackedBuffer *out, gsize start, gsize size,
                               const ClnFamily *family, GError **error);
