#include "model/system.h"

#define NAME "system"

const ClnKeyspace *cln_system_keyspace(void)
{
    static ClnSchema *holder;
    if (g_once_init_enter(&holder)) {
        ClnSchema *schema = cln_schema_new();
        cln_schema_add_keyspace(schema, NAME, NULL);
        g_once_init_leave(&holder, schema);
    }
    return cln_schema_find(holder, cln_bytes_of(NAME), NULL);
}

gboolean cln_is_system_keyspace(const ClnSchema *schema, ClnBytes name)
{
    return (cln_bytes_equal(name, cln_bytes_of(NAME)) ||
            cln_bytes_equal(name, cln_bytes_of(NAME "_schema")) ||
            cln_bytes_equal(name, cln_bytes_of(NAME "_virtual_schema"))) &&
           !cln_schema_find(schema, name, NULL);
}

const ClnKeyspace *cln_system_find(const ClnSchema *schema, ClnBytes name, GError **error)
{
    if (cln_bytes_equal(name, cln_bytes_of(NAME)) && !cln_schema_find(schema, name, NULL))
        return cln_system_keyspace();
    return cln_schema_find(schema, name, error);
}
