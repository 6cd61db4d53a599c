/* config.h: loads storage-conf.xml into settings and a schema. Loading only reads files: it opens
 * no socket, resolves no host name and writes nothing.
 * Ownership: a ClnConfig owns everything that it points to.
 * Threads: a loaded configuration may be shared, as long as nobody changes it. */
#pragma once

#include "model/access.h"
#include "model/schema.h"

#define CLN_DEFAULT_CONFIG_FILE "storage-conf.xml"

enum {
    CLN_PORT_OFF = -1,
    CLN_PORT_ANY = 0, /* the system picks a free one */
};

typedef enum {
    CLN_COMMIT_LOG_PERIODIC,
    CLN_COMMIT_LOG_BATCH,
} ClnCommitLogSync;

/* <PasswordMode>: how to read the entries of the password file that are not crypt(3) hashes. */
typedef enum {
    CLN_PASSWORDS_UNSTATED, /* as plain text, but refusing any that could be a digest */
    CLN_PASSWORDS_PLAIN,
    CLN_PASSWORDS_MD5,
} ClnPasswordMode;

enum {
    CLN_MIN_MEMORY_MB = 64,
    CLN_MAX_CLUSTER_ADDRESSES = 1024, /* of contact points, and of servers */
};

/* The settings in <Cluster>. A string that is not set is NULL. */
typedef struct {
    GStrv contact_points; /* "HOST", "HOST:PORT" or "[ADDRESS]:PORT" */
    char *data_center;
    char *user;
    char *password; /* read from @password_file, if that is set */
    char *password_file;
    char *tls_ca_file, *tls_certificate_file, *tls_key_file;
    gboolean tls_skips_names;
    guint timeout_ms;
    GStrv servers; /* the IP addresses of all Colonnade servers */
} ClnClusterConfig;

typedef struct {
    char *path; /* as given */
    char *text; /* the file as UTF-8 XML, without its secrets, for clients to read */
    ClnSchema *schema;
    gint32 gc_grace; /* the default for the families in the file */
    char *cluster_name;

    ClnClusterConfig *cluster; /* NULL for the embedded store */
    /* Set if there is a cluster and the file has no <Partitioner>. The cluster's partitioner is
     * then used, and not the one in @schema. */
    gboolean takes_any_partitioner;

    /* All paths are absolute. Relative ones were resolved against the file's own directory. */
    char *data_dir;
    char *log_dir;     /* NULL keeps the log with the data */
    char *backup_dir;  /* NULL for no backup */
    GStrv plugin_dirs; /* where comparator plug-ins are looked for, in order */

    char *listen_address;     /* a name or an IP address */
    char *advertised_address; /* an IP address, or NULL for the one that each client reached */
    int thrift_port;
    int thrift19_port;
    int cql_port;
    int metrics_port;

    ClnCommitLogSync commit_log_sync;
    guint sync_period_ms;
    guint keep_dropped_seconds, backup_retention_seconds;
    guint max_message_mb;
    guint max_reply_mb;
    guint max_buffered_mb;
    guint max_connections;
    guint event_loops;                 /* 0 for the default; see cln_config_event_loops */
    guint idle_seconds, stall_seconds; /* 0 for no limit */
    guint slow_call_ms;                /* 0 turns off the log of slow calls */
    guint memory_mb;                   /* for the store and the process, without clients */
    gboolean is_memory_stated, is_max_buffered_stated; /* in the file, and not by default */
    char *memory_note; /* for the log, if cln_config_fit_memory has lowered either; or NULL */

    guint authenticator_line; /* the line of the file that turns on logins, or 0 */
    char *password_file;
    ClnPasswordMode password_mode;
    char *access_file;
    ClnAccess *access; /* the users in those two files; NULL if logins are off */
    GPtrArray *grants; /* private: the ClnProperty of each line of @access_file */

    char *tls_certificate_file;  /* NULL where there is no TLS */
    char *tls_key_file;          /* NULL if the key is in the certificate's file */
    char *tls_client_ca_file;    /* may be NULL */
    guint tls_min_minor_version; /* 2 for TLS 1.2 */
    guint tls_ports;             /* private: see cln_config_has_tls */

    /* Set if the file is valid, but a server must not start with it, for example because it asks
     * for logins and the password file is missing. It has a line "file:line: ..." for each reason.
     * `serve` then refuses to start, and `check` fails. */
    char *unservable;
    GPtrArray *warnings; /* of strings, each starting with "file:line: " or "file: " */
} ClnConfig;

/* Returns the configuration, or NULL. The error's message has one line for each problem, in the
 * form "file:line: cause, value and remedy". */
ClnConfig *cln_config_load(const char *path, GError **error);
/* Like cln_config_load. Unless @contact_points is NULL, it is the value of --cluster, which
 * replaces the contact points in the file's <Cluster>, or adds a <Cluster> if there is none. */
ClnConfig *cln_config_load_with_cluster(const char *path, const char *contact_points,
                                        GError **error);
void cln_config_free(ClnConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnConfig, cln_config_free)

/* Whether the port that @element sets, such as "ThriftPort", has TLS. */
gboolean cln_config_has_tls(const ClnConfig *config, const char *element);

/* Overrides one setting for a command-line flag, as if the file had that element: for example,
 * ("ThriftPort", "off"). A relative path is resolved against the working directory. The error has
 * no file or line. */
gboolean cln_config_override(ClnConfig *config, const char *element, const char *value,
                             GError **error);

/* Returns the names of the settings that differ between the two and need a restart, joined by ", ",
 * or NULL if there are none. The caller frees it. */
char *cln_config_changed_settings(const ClnConfig *before, const ClnConfig *after);
