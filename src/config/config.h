/* config.h: storage-conf.xml, read into settings and a schema.
 * Loading only reads files: it opens no socket, resolves no name and writes nothing.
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

/* What the entries of the password file are, other than crypt(3) hashes. */
typedef enum {
    CLN_PASSWORDS_UNSTATED, /* plain, as long as none could be an MD5 */
    CLN_PASSWORDS_PLAIN,
    CLN_PASSWORDS_MD5,
} ClnPasswordMode;

enum {
    CLN_MOST_CLUSTER_ADDRESSES = 1024, /* of contact points, and of servers */
};

/* What is not set is NULL. */
typedef struct {
    GStrv contact_points; /* "HOST", "HOST:PORT" or "[ADDRESS]:PORT" */
    char *data_center;
    char *user;
    char *password; /* from the file @password_file, where that is set */
    char *password_file;
    char *tls_ca_file, *tls_certificate_file, *tls_key_file;
    gboolean tls_skips_names;
    guint timeout_ms;
    GStrv servers; /* the IP addresses of all Colonnade servers */
} ClnClusterConfig;

typedef struct {
    char *path; /* as given */
    char *text; /* the file as UTF-8 XML for clients to read, without anything secret */
    ClnSchema *schema;
    gint32 gc_grace; /* of the families in the file that give none of their own */
    char *cluster_name;

    ClnClusterConfig *cluster;      /* NULL for the embedded store */
    gboolean takes_any_partitioner; /* the cluster's then stands in place of the schema's */

    /* Paths are absolute. The file's relative ones start at the file's own directory. */
    char *data_dir;
    char *log_dir;     /* NULL keeps the log with the data */
    GStrv plugin_dirs; /* where comparator plug-ins are looked for, in order */

    char *listen_address;     /* a name or an IP address */
    char *advertised_address; /* an IP address, or NULL for the one that each client reached */
    int thrift_port;
    int thrift19_port;
    int cql_port;
    int metrics_port;

    ClnCommitLogSync commit_log_sync;
    guint sync_period_ms;
    guint max_message_mb;
    guint max_reply_mb;
    guint max_buffered_mb;
    guint max_connections;
    guint idle_seconds, stall_seconds; /* 0 for no limit */
    guint slow_call_ms;                /* 0 logs none */
    guint memory_mb;                   /* for the whole process, large messages aside */

    guint authenticator_line; /* where the file asks for logins, or 0 */
    char *password_file;
    ClnPasswordMode password_mode;
    char *access_file;
    ClnAccess *access; /* from those two files; NULL where there are no logins */
    GPtrArray *grants; /* private: the lines of the second */

    char *tls_certificate_file; /* NULL where there is no TLS */
    char *tls_key_file;         /* NULL where the key is with the certificate */
    char *tls_client_ca_file;   /* may be NULL */
    guint tls_oldest_minor;     /* 2 for TLS 1.2 */
    guint tls_ports;            /* private */

    /* NULL, or "file:line: ..." for something that the file asks for and that cannot be served
     * safely, such as logins without passwords. `serve` refuses to start, and `check` fails. */
    char *unservable;
    GPtrArray *warnings; /* of lines of text, each led by "file:line: " or "file: " */
} ClnConfig;

/* An error's message holds one line for each problem: "file:line: cause, value and remedy". */
ClnConfig *cln_config_load(const char *path, GError **error);
/* The same, as if the file's <Cluster> had the @contact_points of --cluster, unless NULL. */
ClnConfig *cln_config_load_on(const char *path, const char *contact_points, GError **error);
void cln_config_free(ClnConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnConfig, cln_config_free)

/* Whether the port that @element sets, such as "ThriftPort", has TLS. */
gboolean cln_config_has_tls(const ClnConfig *config, const char *element);

/* Sets one setting as its element would, for a command-line flag: ("ThriftPort", "off").
 * Relative paths start at the working directory. The error has no location. */
gboolean cln_config_override(ClnConfig *config, const char *element, const char *value,
                             GError **error);

/* Returns the elements that a reload cannot take up and that differ between the two, joined by
 * ", ", or NULL where none does. The caller frees it. */
char *cln_config_changed_settings(const ClnConfig *before, const ClnConfig *after);
