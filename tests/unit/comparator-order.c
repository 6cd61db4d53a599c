/* Holds each built-in comparator's sort key to its order. The references here compare names
 * directly, by arithmetic, and share no code with the comparators. */
#include "builtin.h"
#include "checks.h"
#include "model/type.h"

enum {
    ROUNDS = 30000,
    ANY_SIZE = 0,
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Reference orders */

static int as_unsigned_bytes(ClnBytes a, ClnBytes b)
{
    for (gsize i = 0; i < a.len && i < b.len; i++) {
        if (a.data[i] != b.data[i])
            return COMPARE(a.data[i], b.data[i]);
    }
    return COMPARE(a.len, b.len);
}

static guint64 number_at(ClnBytes name, gsize start, gsize width)
{
    guint64 value = 0;
    for (gsize i = start; i < start + width; i++)
        value = value * 256 + name.data[i];
    return value;
}

static int as_signed_longs(ClnBytes a, ClnBytes b)
{
    for (gsize at = 0; at < a.len; at += 8) {
        gint64 x = (gint64)number_at(a, at, 8), y = (gint64)number_at(b, at, 8);
        if (x != y)
            return COMPARE(x, y);
    }
    return 0;
}

/* RFC 4122: time_low, time_mid, then time_hi under the version. */
static guint64 uuid_time(ClnBytes uuid)
{
    return (number_at(uuid, 6, 2) & 0xfff) << 48 | number_at(uuid, 4, 2) << 32 |
           number_at(uuid, 0, 4);
}

static int as_time_uuids(ClnBytes a, ClnBytes b)
{
    int order = COMPARE(uuid_time(a), uuid_time(b));
    for (gsize i = 8; !order && i < 16; i++)
        order = COMPARE((gint8)a.data[i], (gint8)b.data[i]);
    return order;
}

/* Reference validity */

static gboolean is_ascii(ClnBytes name)
{
    guint8 all = 0;
    for (gsize i = 0; i < name.len; i++)
        all |= name.data[i];
    return all < 0x80;
}

/* RFC 3629: the shortest form, no surrogate, nothing past U+10FFFF. */
static gboolean is_utf8(ClnBytes name)
{
    static const guint32 least[] = {0, 0x80, 0x800, 0x10000};
    for (gsize i = 0; i < name.len;) {
        guint32 c = name.data[i++];
        if (c < 0x80)
            continue;
        guint more = (c >= 0xc0) + (c >= 0xe0) + (c >= 0xf0);
        if (!more || c >= 0xf8 || i + more > name.len)
            return FALSE;
        c &= 0x3fU >> more;
        for (guint n = 0; n < more; n++, i++) {
            if (name.data[i] >> 6 != 2)
                return FALSE;
            c = c << 6 | (name.data[i] & 0x3fU);
        }
        if (c < least[more] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_version_1(ClnBytes uuid)
{
    return (uuid.data[6] & 0xf0) == 0x10;
}

/* Random names, made a unit at a time */

static void any_byte(ClnBuffer *name)
{
    append_edgy_bytes(name, 1);
}

static void ascii_byte(ClnBuffer *name)
{
    cln_buffer_append_byte(name, random_edgy_byte() & 0x7f);
}

static void utf8_character(ClnBuffer *name)
{
    static const gunichar edges[] = {0,      'A',    'a',    0x7f,   0x80,    0x7ff,   0x800,
                                     0xd7ff, 0xe000, 0xfffe, 0xffff, 0x10000, 0x10ffff};
    char *at = (char *)cln_buffer_reserve(name, 6);
    name->len += (gsize)g_unichar_to_utf8(edges[random_below(G_N_ELEMENTS(edges))], at);
}

static void time_uuid_byte(ClnBuffer *name)
{
    guint8 byte = random_edgy_byte();
    cln_buffer_append_byte(name, name->len == 6 ? 0x10 | (byte & 0x0f) : byte);
}

typedef struct {
    const char *name;
    gsize size;
    int (*compare)(ClnBytes a, ClnBytes b);
    void (*append_unit)(ClnBuffer *name);
    gboolean (*is_valid)(ClnBytes name); /* given the right size; NULL for always */
} Reference;

static const Reference references[] = {
    {"BytesType", ANY_SIZE, as_unsigned_bytes, any_byte},
    {"AsciiType", ANY_SIZE, as_unsigned_bytes, ascii_byte, is_ascii},
    {"UTF8Type", ANY_SIZE, as_unsigned_bytes, utf8_character, is_utf8},
    {"LongType", 8, as_signed_longs, any_byte},
    {"LexicalUUIDType", 16, as_signed_longs, any_byte},
    {"TimeUUIDType", 16, as_time_uuids, time_uuid_byte, is_version_1},
};

static gboolean is_valid(const Reference *reference, ClnBytes name)
{
    return (reference->size == ANY_SIZE || name.len == reference->size) &&
           (!reference->is_valid || reference->is_valid(name));
}

/* Makes a valid name of whatever start @name holds. */
static ClnBytes finish_name(const Reference *reference, ClnBuffer *name)
{
    while (reference->size == ANY_SIZE && !is_valid(reference, cln_buffer_bytes(name)))
        name->len--;
    gsize size = reference->size ? reference->size : name->len + random_below(5);
    while (name->len < MAX(size, 1))
        reference->append_unit(name);
    return cln_buffer_bytes(name);
}

/* Properties */

static void test_order(gconstpointer data)
{
    const Reference *reference = data;
    const ClnType *type = cln_type_find(reference->name, NULL, NULL);
    guint outcomes[3] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        g_auto(ClnBuffer) first = {0};
        g_auto(ClnBuffer) second = {0};
        ClnBytes a = finish_name(reference, &first);
        /* With a start in common, any byte may be the one that decides. */
        cln_buffer_append(&second, cln_bytes(a.data, random_below(a.len + 1)));
        ClnBytes b = finish_name(reference, &second);
        int order = sign(cln_type_compare(type, a, b));
        if (order != reference->compare(a, b))
            g_error("%s and %s compare as %d", CLN_QUOTE(a), CLN_QUOTE(b), order);
        g_assert_cmpint(cln_type_compare(type, CLN_EMPTY, a), <, 0);
        outcomes[order + 1]++;
    }
    g_assert_true(outcomes[0] && outcomes[1] && outcomes[2]);
}

static void damage(ClnBuffer *name)
{
    switch (random_below(4)) {
    case 0:
        name->len = 1 + random_below(name->len);
        break;
    case 1:
        append_edgy_bytes(name, 1);
        break;
    case 2:
        name->data[random_below(name->len)] ^= 1U << random_below(8);
        break;
    default:
        break;
    }
}

static void test_validation(gconstpointer data)
{
    const Reference *reference = data;
    const ClnType *type = cln_type_find(reference->name, NULL, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_auto(ClnBuffer) buffer = {0};
        finish_name(reference, &buffer);
        damage(&buffer);
        /* An exact allocation lets a sanitizer see a read past the end. */
        g_autofree guint8 *exact = g_memdup2(buffer.data, buffer.len);
        ClnBytes name = cln_bytes(exact, buffer.len);
        const char *problem = cln_type_check(type, name);
        if ((problem == NULL) != is_valid(reference, name))
            g_error("%s: %s", CLN_QUOTE(name), problem ? problem : "accepted");
    }
}

static void test_key_gives_the_name_back(gconstpointer data)
{
    const Reference *reference = data;
    const ClnType *type = cln_type_find(reference->name, NULL, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_auto(ClnBuffer) buffer = {0};
        g_auto(ClnBuffer) key = {0};
        g_auto(ClnBuffer) restored = {0};
        ClnBytes name = finish_name(reference, &buffer);
        cln_type_append_key(type, name, &key);
        /* Without an inverse, a built-in's key is the name itself. */
        gboolean has_inverse = cln_type_restore(type, cln_buffer_bytes(&key), &restored);
        assert_bytes(cln_buffer_bytes(has_inverse ? &restored : &key), name);
    }
}

static void test_key_stays_in_its_room(gconstpointer data)
{
    const Reference *reference = data;
    const ClnComparator *comparator = cln_type_find(reference->name, NULL, NULL)->comparator;
    g_auto(ClnBuffer) buffer = {0};
    ClnBytes name = finish_name(reference, &buffer);
    guint8 out[64];
    gsize needed = comparator->sort_key(name.data, name.len, out, sizeof out);
    for (gsize room = 0; room <= needed; room++) {
        memset(out, 0x55, sizeof out);
        g_assert_cmpuint(comparator->sort_key(name.data, name.len, out, room), ==, needed);
        for (gsize i = room; i < sizeof out; i++)
            g_assert_cmphex(out[i], ==, 0x55);
    }
}

static void test_every_builtin_has_a_reference(void)
{
    gsize count = 0;
    while (cln_builtin_comparators[count])
        count++;
    g_assert_cmpuint(count, ==, G_N_ELEMENTS(references));
}

static void add_property(const char *name, GTestDataFunc test)
{
    for (gsize i = 0; i < G_N_ELEMENTS(references); i++) {
        g_autofree char *path = g_strdup_printf("/comparator/%s/%s", references[i].name, name);
        g_test_add_data_func(path, &references[i], test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/comparator/all-covered", test_every_builtin_has_a_reference);
    add_property("order", test_order);
    add_property("validation", test_validation);
    add_property("key-gives-the-name-back", test_key_gives_the_name_back);
    add_property("key-stays-in-its-room", test_key_stays_in_its_room);
    return g_test_run();
}
