#include "model/access.h"

#include "base/error.h"

/* A user's grants form a tree: the root stands for all keyspaces, its children for keyspaces, and
 * theirs for families. A node's rights also apply to everything below it. */
struct ClnGrant {
    ClnBytes name;
    guint rights;
    GHashTable *children; /* of ClnGrant, by name */
};

static ClnGrant *grant_new(ClnBytes name)
{
    ClnGrant *grant = g_new(ClnGrant, 1);
    *grant = (ClnGrant){cln_bytes(g_strndup((const char *)name.data, name.len), name.len), 0,
                        cln_bytes_table_new()};
    return grant;
}

static void grant_free(ClnGrant *grant)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, grant->children);
    for (gpointer inner = NULL; g_hash_table_iter_next(&iterator, NULL, &inner);)
        grant_free(inner);
    g_hash_table_unref(grant->children);
    g_free((gpointer)grant->name.data);
    g_free(grant);
}

static ClnGrant *find_child(const ClnGrant *grant, ClnBytes name)
{
    return grant && name.data ? g_hash_table_lookup(grant->children, &name) : NULL;
}

static ClnGrant *ensure_child(ClnGrant *grant, ClnBytes name)
{
    if (!name.data)
        return grant;
    ClnGrant *inner = g_hash_table_lookup(grant->children, &name);
    if (!inner) {
        inner = grant_new(name);
        g_hash_table_insert(grant->children, &inner->name, inner);
    }
    return inner;
}

void cln_user_grant(ClnUser *user, ClnBytes keyspace, ClnBytes family, guint rights)
{
    ClnGrant *grant = ensure_child(user->grant, keyspace);
    grant->rights |= CLN_MAY_SEE;
    ensure_child(grant, family)->rights |= rights;
}

/* One user's rights at one node of the tree. */
typedef struct {
    const ClnGrant *grant; /* NULL if no grant names this keyspace or family */
    guint rights;          /* including those inherited from above */
} EffectiveRights;

static EffectiveRights descend(EffectiveRights outer, ClnBytes name)
{
    const ClnGrant *inner = find_child(outer.grant, name);
    return (EffectiveRights){inner, outer.rights | (inner ? inner->rights : 0)};
}

static EffectiveRights root_of(const ClnUser *user)
{
    return (EffectiveRights){user->grant, user->grant->rights};
}

static const char *verb_for(ClnRight right)
{
    switch (right) {
    case CLN_MAY_READ:
        return "read";
    case CLN_MAY_WRITE:
        return "write to";
    case CLN_MAY_ALTER_FAMILIES:
        return "change the column families of";
    case CLN_MAY_ALTER_KEYSPACE:
        return "add, change or drop";
    default:
        return "use";
    }
}

gboolean cln_user_check(const ClnUser *user, ClnRight right, ClnBytes keyspace, ClnBytes family,
                        GError **error)
{
    EffectiveRights held = descend(root_of(user), keyspace);
    if (held.rights & right || descend(held, family).rights & right)
        return TRUE;
    return cln_invalid(error,
                       "user %s may not %s keyspace %s%s%s; the server's AccessFile says who may",
                       CLN_QUOTE_TEXT(user->name), verb_for(right), CLN_QUOTE(keyspace),
                       family.data ? ", column family " : "", family.data ? CLN_QUOTE(family) : "");
}

/* Users */

static void user_free(gpointer data)
{
    ClnUser *user = data;
    grant_free(user->grant);
    g_free(user->secret);
    g_free(user->name);
    g_free(user);
}

ClnUser *cln_access_add_user(ClnAccess *access, const char *name, ClnSecretKind kind,
                             const char *secret)
{
    ClnUser *user = g_new(ClnUser, 1);
    *user = (ClnUser){g_strdup(name), kind, g_strdup(secret), .grant = grant_new(CLN_EMPTY)};
    user->key = cln_bytes_of(user->name);
    g_ptr_array_add(access->users, user);
    g_hash_table_insert(access->by_name, &user->key, user);
    return user;
}

ClnUser *cln_access_find(const ClnAccess *access, ClnBytes name)
{
    return g_hash_table_lookup(access->by_name, &name);
}

gboolean cln_user_same_secret(const ClnUser *a, const ClnUser *b)
{
    return a->secret_kind == b->secret_kind && g_str_equal(a->secret, b->secret);
}

/* Gives @out the rights that are in both @held and @limit, at this node and below. Returns whether
 * @limit removed any. */
static gboolean intersect(ClnGrant *out, EffectiveRights held, EffectiveRights limit)
{
    out->rights = held.rights & limit.rights;
    gboolean loses_rights = out->rights != held.rights;
    const ClnGrant *both[] = {held.grant, limit.grant};
    for (gsize i = 0; i < G_N_ELEMENTS(both); i++) {
        if (!both[i])
            continue;
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, both[i]->children);
        for (gpointer key = NULL; g_hash_table_iter_next(&iterator, &key, NULL);) {
            ClnBytes name = *(const ClnBytes *)key;
            loses_rights |=
                intersect(ensure_child(out, name), descend(held, name), descend(limit, name));
        }
    }
    return loses_rights;
}

ClnAccess *cln_access_restrict(const ClnAccess *access, const ClnAccess *limit)
{
    g_autoptr(ClnAccess) restricted = cln_access_new();
    gboolean is_reduced = FALSE;
    for (guint i = 0; i < access->users->len; i++) {
        const ClnUser *user = access->users->pdata[i],
                      *counterpart = cln_access_find(limit, user->key);
        if (!counterpart || !cln_user_same_secret(user, counterpart)) {
            is_reduced = TRUE;
            continue;
        }
        ClnUser *kept =
            cln_access_add_user(restricted, user->name, user->secret_kind, user->secret);
        is_reduced |= intersect(kept->grant, root_of(user), root_of(counterpart));
    }
    return is_reduced ? g_steal_pointer(&restricted) : NULL;
}

ClnAccess *cln_access_new(void)
{
    ClnAccess *access = g_atomic_rc_box_new(ClnAccess);
    *access = (ClnAccess){g_ptr_array_new_with_free_func(user_free), cln_bytes_table_new()};
    return access;
}

ClnAccess *cln_access_ref(ClnAccess *access)
{
    return g_atomic_rc_box_acquire(access);
}

static void access_clear(gpointer data)
{
    ClnAccess *access = data;
    g_hash_table_unref(access->by_name);
    g_ptr_array_unref(access->users);
}

void cln_access_unref(ClnAccess *access)
{
    g_atomic_rc_box_release_full(access, access_clear);
}
