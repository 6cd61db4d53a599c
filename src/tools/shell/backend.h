/* backend.h: the calls that the shell makes of a server. Each API has one implementation.
 * A read or a write is one request, and errors are in CLN_SHELL_ERROR. A call connects where there
 * is no connection or the server has closed it; none is ever repeated. */
#pragma once

#include <credentials.h>

#include "tools/shell/command.h"

/* The consistency levels that both APIs number alike. */
typedef enum {
    CLN_SHELL_ONE = 1,
    CLN_SHELL_QUORUM = 2,
    CLN_SHELL_LOCAL_QUORUM = 3,
    CLN_SHELL_ALL = 5,
} ClnShellLevel;

typedef struct {
    const char *host;
    guint16 port;
    guint timeout_ms;                  /* 0 for none */
    const ClnCredentials *credentials; /* borrowed, also by copies */
    ClnShellLevel level;               /* of every read and write */
} ClnEndpoint;

typedef struct {
    char *cluster_name, *api_version, *partitioner;
} ClnServerInfo;

void cln_server_info_clear(ClnServerInfo *info);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnServerInfo, cln_server_info_clear)

/* What one read returned. */
typedef struct {
    GArray *items;       /* of ClnItem */
    GStringChunk *arena; /* holds their bytes */
} ClnPage;

ClnPage *cln_page_new(void);
void cln_page_free(ClnPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnPage, cln_page_free)

typedef struct ClnBackend ClnBackend;

struct ClnBackend {
    gboolean (*describe_server)(ClnBackend *self, ClnServerInfo *out, GError **error);
    /* Each adds to @out, in any order: strings to free, and ClnFamilyInfo. */
    gboolean (*list_keyspaces)(ClnBackend *self, GPtrArray *out, GError **error);
    gboolean (*list_families)(ClnBackend *self, const char *keyspace, GPtrArray *out,
                              GError **error);

    /* Reads up to @count of a range, or else all of a list of names, in comparator order. */
    gboolean (*slice)(ClnBackend *self, const ClnPlace *place, const ClnChoice *names, gint32 count,
                      ClnPage *out, GError **error);
    /* Does that for up to @most_rows of @rows, whatever the key of @place. A row that comes
     * back may have no children. */
    gboolean (*scan)(ClnBackend *self, const ClnPlace *place, const ClnRows *rows, gint32 most_rows,
                     const ClnChoice *names, gint32 count, ClnPage *out, GError **error);
    gboolean (*count)(ClnBackend *self, const ClnPlace *place, gint64 *out, GError **error);

    /* Writes @items, which are ClnItem, at once. */
    gboolean (*write)(ClnBackend *self, const ClnPlace *place, const GArray *items, GError **error);
    /* With NULL for @names, deletes all of @place. */
    gboolean (*remove)(ClnBackend *self, const ClnPlace *place, const ClnChoice *names,
                       gint64 timestamp, GError **error);

    /* These three are NULL over the classic API. */
    gboolean (*add)(ClnBackend *self, const ClnPlace *place, ClnBytes name, gint64 amount,
                    GError **error);
    gboolean (*truncate)(ClnBackend *self, const ClnFamilyInfo *family, GError **error);
    /* Runs a create, an update or a drop, of or in @keyspace. */
    gboolean (*alter)(ClnBackend *self, const char *keyspace, const ClnCommand *command,
                      GError **error);

    void (*free)(ClnBackend *self);
};

static inline gboolean cln_backend_is_classic(const ClnBackend *backend)
{
    return backend->alter == NULL;
}

/* Each copies @endpoint. */
ClnBackend *cln_classic_backend_new(const ClnEndpoint *endpoint);
ClnBackend *cln_v19_backend_new(const ClnEndpoint *endpoint);
