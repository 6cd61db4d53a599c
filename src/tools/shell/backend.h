/* backend.h: the calls that the shell makes to a server, whichever Thrift API that speaks.
 *
 * A read or a write is one request, and errors are in CLN_SHELL_ERROR. A call connects first if
 * there is no connection or the server has closed it. No request is ever retried.
 *
 * Threads: one. Ownership: a backend borrows the arguments of a call only until it returns. */
#pragma once

#include <credentials.h>

#include "tools/shell/command.h"

/* The consistency levels that have the same number in both APIs. */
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
    const ClnCredentials *credentials; /* borrowed; must outlive the backend */
    ClnShellLevel level;               /* of every read and write */
} ClnShellEndpoint;

typedef struct {
    char *cluster_name, *api_version, *partitioner;
} ClnShellServerInfo;

void cln_server_info_clear(ClnShellServerInfo *info);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnShellServerInfo, cln_server_info_clear)

/* The result of one read request. */
typedef struct {
    GArray *items;       /* of ClnShellItem */
    GStringChunk *arena; /* holds their bytes */
} ClnShellPage;

ClnShellPage *cln_shell_page_new(void);
void cln_shell_page_free(ClnShellPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnShellPage, cln_shell_page_free)

typedef struct ClnShellBackend ClnShellBackend;

struct ClnShellBackend {
    gboolean (*describe_server)(ClnShellBackend *self, ClnShellServerInfo *out, GError **error);
    /* Each appends to @out, in any order: names that the caller frees, or ClnShellFamily. */
    gboolean (*list_keyspaces)(ClnShellBackend *self, GPtrArray *out, GError **error);
    gboolean (*list_families)(ClnShellBackend *self, const char *keyspace, GPtrArray *out,
                              GError **error);

    /* Reads a slice in comparator order: up to @count items of a range, or all of a name list. */
    gboolean (*slice)(ClnShellBackend *self, const ClnShellParent *parent,
                      const ClnShellSelection *names, gint32 count, ClnShellPage *out,
                      GError **error);
    /* Reads such a slice from each of up to @max_rows rows, and ignores the key of @parent. Each
     * item of @out is a row, which may have no children. */
    gboolean (*scan)(ClnShellBackend *self, const ClnShellParent *parent,
                     const ClnShellRowFilter *rows, gint32 max_rows, const ClnShellSelection *names,
                     gint32 count, ClnShellPage *out, GError **error);
    gboolean (*count)(ClnShellBackend *self, const ClnShellParent *parent, gint64 *out,
                      GError **error);

    /* Writes @items, an array of ClnShellItem, in one request. */
    gboolean (*write)(ClnShellBackend *self, const ClnShellParent *parent, const GArray *items,
                      GError **error);
    /* Deletes @names from @parent, or all of @parent if @names is NULL. */
    gboolean (*remove)(ClnShellBackend *self, const ClnShellParent *parent,
                       const ClnShellSelection *names, gint64 timestamp, GError **error);

    /* The classic API lacks the next three, so they are NULL there. This one adds to a counter. */
    gboolean (*add)(ClnShellBackend *self, const ClnShellParent *parent, ClnBytes name,
                    gint64 amount, GError **error);
    gboolean (*truncate)(ClnShellBackend *self, const ClnShellFamily *family, GError **error);
    /* Runs a create, update or drop statement on @keyspace, or on a family or index in it. */
    gboolean (*alter)(ClnShellBackend *self, const char *keyspace, const ClnShellCommand *command,
                      GError **error);

    void (*free)(ClnShellBackend *self);
};

static inline gboolean cln_backend_is_classic(const ClnShellBackend *backend)
{
    return backend->alter == NULL;
}

/* Each copies @endpoint, and does not connect yet. */
ClnShellBackend *cln_classic_backend_new(const ClnShellEndpoint *endpoint);
ClnShellBackend *cln_v19_backend_new(const ClnShellEndpoint *endpoint);
