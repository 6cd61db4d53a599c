/* backend.h: the calls that the shell makes of a server. Each API has one implementation.
 * Every call is one request, and errors are in CLN_SHELL_ERROR. A call connects where there is no
 * connection or the server has closed it; none is ever repeated. */
#pragma once

#include "shell/place.h"

typedef struct {
    const char *host;
    guint16 port;
    guint timeout_ms; /* 0 for none */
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
    /* Does that for up to @rows in a range of keys, whatever the key of @place. A row that comes
     * back may have no children. */
    gboolean (*scan)(ClnBackend *self, const ClnPlace *place, const ClnChoice *keys, gint32 rows,
                     const ClnChoice *names, gint32 count, ClnPage *out, GError **error);
    gboolean (*count)(ClnBackend *self, const ClnPlace *place, gint64 *out, GError **error);

    /* Writes @items, which are ClnItem, at once. */
    gboolean (*write)(ClnBackend *self, const ClnPlace *place, const GArray *items, GError **error);
    /* With NULL for @names, deletes all of @place. */
    gboolean (*remove)(ClnBackend *self, const ClnPlace *place, const ClnChoice *names,
                       gint64 timestamp, GError **error);

    void (*free)(ClnBackend *self);
};

/* Copies @endpoint. */
ClnBackend *cln_classic_backend_new(const ClnEndpoint *endpoint);
