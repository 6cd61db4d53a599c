#include "guard.h"

#include <string.h>
#include <uuid.h>

struct Guard {
    char *key;
    char *secret;
    char *visitor_cookie;
    char *writer_cookie;
};

/* libuuid takes its 122 bits from the kernel. GLib's generator is not meant for secrets. */
static char *random_text(void)
{
    uuid_t id;
    uuid_generate_random(id);
    char *text = g_malloc(UUID_STR_LEN);
    uuid_unparse_lower(id, text);
    return text;
}

Guard *guard_new(guint16 port)
{
    Guard *guard = g_new(Guard, 1);
    *guard = (Guard){random_text(), random_text(), g_strdup_printf("blog%u_visitor", port),
                     g_strdup_printf("blog%u_writer", port)};
    return guard;
}

void guard_free(Guard *guard)
{
    g_free(guard->key);
    g_free(guard->secret);
    g_free(guard->visitor_cookie);
    g_free(guard->writer_cookie);
    g_free(guard);
}

const char *guard_key(const Guard *guard)
{
    return guard->key;
}

static char *sign(const Guard *guard, const char *purpose, const char *visitor)
{
    g_autofree char *text = g_strconcat(purpose, " ", visitor, NULL);
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)guard->secret,
                                     strlen(guard->secret), text, -1);
}

/* Compares in constant time, so that timing does not reveal the secret. */
static gboolean matches(const char *secret, const char *given)
{
    if (!given || strlen(given) != strlen(secret))
        return FALSE;
    int difference = 0;
    for (gsize i = 0; secret[i]; i++)
        difference |= secret[i] ^ given[i];
    return difference == 0;
}

static void set_cookie(Http *http, const char *name, const char *value)
{
    g_autofree char *cookie = g_strdup_printf("%s=%s; Path=/; HttpOnly; SameSite=Lax", name, value);
    http_add_header(http, MHD_HTTP_HEADER_SET_COOKIE, cookie);
}

Visitor guard_identify(const Guard *guard, Http *http)
{
    const char *cookie = http_cookie(http, guard->visitor_cookie);
    gboolean known = cookie && g_uuid_string_is_valid(cookie);
    char *id = known ? g_strdup(cookie) : random_text();
    /* A POST from another site comes without our cookies, and must not replace them. */
    if (!known && !(g_str_equal(http->method, "POST") && guard_is_cross_site(http)))
        set_cookie(http, guard->visitor_cookie, id);
    g_autofree char *signature = sign(guard, "writer", id);
    return (Visitor){id, sign(guard, "form", id),
                     matches(signature, http_cookie(http, guard->writer_cookie))};
}

void visitor_clear(Visitor *visitor)
{
    g_clear_pointer(&visitor->id, g_free);
    g_clear_pointer(&visitor->token, g_free);
}

/* The token is not enough by itself: a site on another port of this host shares our cookies. */
gboolean guard_is_cross_site(Http *http)
{
    const char *site = http_header(http, "Sec-Fetch-Site");
    if (site)
        return !g_str_equal(site, "same-origin") && !g_str_equal(site, "none");
    const char *origin = http_header(http, "Origin");
    if (!origin)
        return FALSE;
    const char *host = strstr(origin, "://");
    return !host || g_strcmp0(host + strlen("://"), http_header(http, MHD_HTTP_HEADER_HOST)) != 0;
}

gboolean guard_accepts_token(const Visitor *visitor, const char *token)
{
    return matches(visitor->token, token);
}

void guard_try_key(const Guard *guard, Http *http, Visitor *visitor, const char *key)
{
    g_autofree char *typed = g_strstrip(g_ascii_strdown(key, -1));
    if (!matches(guard->key, typed))
        return;
    g_autofree char *signature = sign(guard, "writer", visitor->id);
    set_cookie(http, guard->writer_cookie, signature);
    visitor->is_writer = TRUE;
}
