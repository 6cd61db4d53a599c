#include "tools/shell/backend.h"

void cln_server_info_clear(ClnServerInfo *info)
{
    g_free(info->cluster_name);
    g_free(info->api_version);
    g_free(info->partitioner);
}

ClnPage *cln_page_new(void)
{
    ClnPage page = {cln_items_new(), g_string_chunk_new(4096)};
    return g_memdup2(&page, sizeof page);
}

void cln_page_free(ClnPage *page)
{
    g_array_unref(page->items);
    g_string_chunk_free(page->arena);
    g_free(page);
}
