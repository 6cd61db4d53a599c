#include "tools/migrate/plan.h"

#include "base/escape.h"

static const char *describe_kind(const ClnRemote *remote)
{
    if (remote->is_colonnade)
        return remote->is_embedded ? "Colonnade with the embedded store" : "Colonnade on a cluster";
    return remote->is_modern ? "Cassandra with the 19.x API" : "Cassandra with the classic API";
}

void cln_plan_print_server(const ClnRemote *remote)
{
    g_autofree char *partitioner = cln_escape_plain(
        remote->partitioner_name ? remote->partitioner_name : "an unknown partitioner");
    fprintf(stderr, "%s: %s, %s, %s\n", g_str_equal(remote->side, "from") ? "Source" : "Target",
            remote->name, describe_kind(remote), partitioner);
}

static void print_copies(guint copies, gboolean is_embedded)
{
    if (copies)
        fprintf(stderr, "replication factor %u", copies);
    else
        fputs("unknown replication", stderr);
    if (copies > 1 && is_embedded)
        fputs(" (one copy is kept)", stderr);
}

static void print_keyspace(JsonObject *def, const ClnOutline *source, const ClnOutline *present)
{
    const char *name = cln_json_text_of(def, "name");
    g_autofree char *plain = cln_escape_plain(name);
    fprintf(stderr, "Keyspace %s: ", plain);
    print_copies(cln_def_copies(def), source->is_embedded);
    if (present) {
        JsonObject *theirs = cln_outline_keyspace(present, name);
        fputs(theirs ? "; on the target with " : "; new on the target, with ", stderr);
        print_copies(theirs ? cln_def_copies(theirs) : MAX(cln_def_copies(def), 1),
                     present->is_embedded);
    }
    fputc('\n', stderr);
}

static const char *describe_place(const ClnShape *family, const ClnOutline *present)
{
    if (!present)
        return "";
    if (family->obstacle)
        return ": left out";
    const ClnShape *twin = cln_outline_family(present, family->keyspace, family->name);
    if (!twin)
        return ": new on the target";
    return twin->has_rows ? ": has rows on the target, none of which is deleted"
                          : ": empty on the target";
}

void cln_plan_print_families(const ClnOutline *source, const ClnOutline *present)
{
    for (guint k = 0; k < source->keyspaces->len; k++) {
        print_keyspace(source->keyspaces->pdata[k], source, present);
        for (guint i = 0; i < source->families->len; i++) {
            const ClnShape *family = source->families->pdata[i];
            if (family->keyspace_def == source->keyspaces->pdata[k])
                fprintf(stderr, "  %s%s\n", family->title, describe_place(family, present));
        }
    }
    if (!source->families->len)
        g_warning("the source has no family that is chosen");
}
