/* The input is lines, each a statement and then its values, with FE before each value and FF for a
 * null. They run in turn on the tables of cql-client.c. Each is refused with a reason or gives
 * values of the types that it says, and a SELECT gives the same when it is prepared and paged. */
#include <unistd.h>

#include "cql-client.h"
#include "target.h"

enum {
    PROTOCOL = CLN_NATIVE_MAX_VERSION,
    MAX_VALUES = 32,
    MAX_LINES = 4,
    MAX_SMALL_PAGES = 5,
};

static gboolean is_repeatable(ClnBytes text)
{
    g_autofree char *valid = g_utf8_make_valid((const char *)text.data, (gssize)text.len);
    return g_regex_match_simple("^select(?!.*(now|uuid|ttl))", valid, G_REGEX_CASELESS, 0);
}

static void check_pages(int socket, ClnBytes id, ClnQueryOptions options, ClnBytes whole,
                        ClnArena *arena)
{
    for (guint pages = 0; !pages || options.paging_state.data; pages++) {
        options.page_size = pages < MAX_SMALL_PAGES ? 1 + id.data[pages] % 3 : G_MAXINT32;
        CqlResponse page = cql_ask(socket, PROTOCOL, CLN_OP_EXECUTE, id, &options, arena);
        /* Some results can only be had whole. */
        if (!pages && !page.kind)
            return;
        g_assert_true(page.kind == CLN_RESULT_ROWS && cln_bytes_has_prefix(whole, page.rows));
        g_assert_true(page.rows.len || !page.paging_state.data);
        whole = cln_bytes_after(whole, page.rows.len);
        options.paging_state = page.paging_state;
    }
    g_assert_cmpuint(whole.len, ==, 0);
}

static void try_line(int socket, ClnBytes line)
{
    g_auto(ClnArena) arena = {0};
    ClnBytes values[MAX_VALUES], text = take_field(&line, 0xFE);
    ClnQueryOptions options = {CLN_LEVEL_ONE, .bound = {values}};
    while (line.len && options.bound.count < MAX_VALUES) {
        ClnBytes value = take_field(&line, 0xFE);
        values[options.bound.count++] = value.len == 1 && *value.data == 0xFF ? CLN_ABSENT : value;
    }
    CqlResponse prepared = cql_ask(socket, PROTOCOL, CLN_OP_PREPARE, text, NULL, &arena);
    if (!prepared.kind)
        return;
    CqlResponse whole = cql_ask(socket, PROTOCOL, CLN_OP_QUERY, text, &options, &arena);
    if (whole.kind == CLN_RESULT_ROWS && is_repeatable(text))
        check_pages(socket, prepared.id, options, whole.rows, &arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 64 * 1024)
        return 0;
    cql_begin_input();
    int socket = cql_start(PROTOCOL);
    ClnBytes input = cln_bytes(data, size);
    for (guint i = 0; i < MAX_LINES && input.len; i++)
        try_line(socket, take_field(&input, '\n'));
    close(socket);
    return 0;
}

/* Changed bytes seldom parse, so half of libFuzzer's changes put words of one input in another. */

static gsize next_space(ClnBytes text, gsize from)
{
    while (from < text.len && text.data[from] != ' ')
        from++;
    return MIN(from, text.len);
}

static ClnBytes pick_words(ClnBytes text, GRand *rand)
{
    gsize start = next_space(text, g_rand_int(rand) % (text.len + 1)), end = start;
    for (gint words = g_rand_boolean(rand) ? 1 : g_rand_int_range(rand, 0, 8); words; words--)
        end = next_space(text, end + 1);
    return cln_bytes(text.data + start, end - start);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed)
{
    if (!size || !other_size)
        return 0;
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_auto(ClnBuffer) text = {0};
    ClnBytes input = cln_bytes(data, size), old = pick_words(input, rand);
    gsize start = (gsize)(old.data - data);
    cln_buffer_append(&text, cln_bytes(data, start));
    cln_buffer_append(&text, pick_words(cln_bytes(other, other_size), rand));
    cln_buffer_append(&text, cln_bytes_after(input, start + old.len));
    if (text.len)
        memcpy(out, text.data, MIN(text.len, room));
    return MIN(text.len, room);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed G_GNUC_UNUSED)
{
    return LLVMFuzzerMutate(data, size, room);
}
