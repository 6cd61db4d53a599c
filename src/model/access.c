#include "model/access.h"

#include "base/error.h"

/* Rights over everything, a keyspace or a family. They hold for all that is inside it too. */
struct ClnGrant {
    ClnBytes name;
    guint rights;
    GHashTable *inside; /* of ClnGrant, by name */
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
    g_hash_table_iter_init(&iterator, grant->inside);
    for (gpointer inner = NULL; g_hash_table_iter_next(&iterator, NULL, &inner);)
        grant_free(inner);
    g_hash_table_unref(grant->inside);
    g_free((gpointer)grant->name.data);
    g_free(grant);
}

static ClnGrant *find_inside(const ClnGrant *grant, ClnBytes name)
{
    return grant && name.data ? g_hash_table_lookup(grant->inside, &name) : NULL;
}

static ClnGrant *narrow(ClnGrant *grant, ClnBytes name)
{
    if (!name.data)
        return grant;
    ClnGrant *inner = g_hash_table_lookup(grant->inside, &name);
    if (!inner) {
        inner = grant_new(name);
        g_hash_table_insert(grant->inside, &inner->name, inner);
    }
    return inner;
}

void cln_user_grant(ClnUser *user, ClnBytes keyspace, ClnBytes family, guint rights)
{
    ClnGrant *grant = narrow(user->grant, keyspace);
    grant->rights |= CLN_MAY_SEE;
    narrow(grant, family)->rights |= rights;
}

static const char *verb_for(ClnRight right)
{
    switch (right) {
    case CLN_MAY_READ:
        return "read";
    case CLN_MAY_WRITE:
        return "write to";
    case CLN_MAY_SHAPE:
        return "change the column families of";
    case CLN_MAY_OWN:
        return "add, change or drop";
    default:
        return "use";
    }
}

static gboolean refuse(const ClnUser *user, ClnRight right, ClnBytes keyspace, ClnBytes family,
                       GError **error)
{
    return cln_invalid(error,
                       "user %s may not %s keyspace %s%s%s; the server's AccessFile says who may",
                       CLN_QUOTE_TEXT(user->name), verb_for(right), CLN_QUOTE(keyspace),
                       family.data ? ", column family " : "", family.data ? CLN_QUOTE(family) : "");
}

gboolean cln_user_check(const ClnUser *user, ClnRight right, ClnBytes keyspace, ClnBytes family,
                        GError **error)
{
    const ClnGrant *outer = find_inside(user->grant, keyspace);
    guint rights = user->grant->rights | (outer ? outer->rights : 0);
    const ClnGrant *inner = rights & right ? NULL : find_inside(outer, family);
    rights |= inner ? inner->rights : 0;
    return rights & right || refuse(user, right, keyspace, family, error);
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

/* One user's rights over one thing. */
typedef struct {
    const ClnGrant *grant; /* NULL where no grant names the thing */
    guint rights;          /* with those from the grants around it */
} Holding;

static Holding hold_inside(Holding outer, ClnBytes name)
{
    const ClnGrant *inner = find_inside(outer.grant, name);
    return (Holding){inner, outer.rights | (inner ? inner->rights : 0)};
}

/* Gives @out the rights that both hold. Returns whether @held has any others. */
static gboolean intersect(ClnGrant *out, Holding held, Holding limit)
{
    out->rights = held.rights & limit.rights;
    gboolean has_others = out->rights != held.rights;
    const ClnGrant *both[] = {held.grant, limit.grant};
    for (gsize i = 0; i < G_N_ELEMENTS(both); i++) {
        if (!both[i])
            continue;
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, both[i]->inside);
        for (gpointer key = NULL; g_hash_table_iter_next(&iterator, &key, NULL);) {
            ClnBytes name = *(const ClnBytes *)key;
            has_others |=
                intersect(narrow(out, name), hold_inside(held, name), hold_inside(limit, name));
        }
    }
    return has_others;
}

ClnAccess *cln_access_restrict(const ClnAccess *access, const ClnAccess *limit)
{
    g_autoptr(ClnAccess) rest = cln_access_new();
    gboolean is_less = FALSE;
    for (guint i = 0; i < access->users->len; i++) {
        const ClnUser *user = access->users->pdata[i], *twin = cln_access_find(limit, user->key);
        if (!twin || !cln_user_same_secret(user, twin)) {
            is_less = TRUE;
            continue;
        }
        ClnUser *kept = cln_access_add_user(rest, user->name, user->secret_kind, user->secret);
        is_less |= intersect(kept->grant, (Holding){user->grant, user->grant->rights},
                             (Holding){twin->grant, twin->grant->rights});
    }
    return is_less ? g_steal_pointer(&rest) : NULL;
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
