#include "pool.h"

#include "fixture.h"

enum {
    NOISE_SIZE = 16 << 20,
};

/* @parts has a letter for each part of a name, as append_part reads them. */
typedef struct {
    const char *type;
    const char *parts;
    enum {
        SIMPLE,
        COMPOSITE,
        DYNAMIC
    } form;
} Comparator;

static const Comparator comparators[] = {
    {"BytesType", "b"},
    {"AsciiType", "a"},
    {"UTF8Type", "u"},
    {"LongType", "8"},
    {"TimeUUIDType", "t"},
    {"LexicalUUIDType", "g"},
    {"Int32Type", "4"},
    {"IntegerType", "i"},
    {"TimestampType", "8"},
    {"FloatType", "4"},
    {"DoubleType", "8"},
    {"DecimalType", "d"},
    {"UUIDType", "g"},
    {"ReversedType(BytesType)", "b"},
    {"ReversedType(LongType)", "8"},
    {"ReversedType(TimeUUIDType)", "t"},
    {"CompositeType(UTF8Type,LongType,BytesType)", "u8b", COMPOSITE},
    {"CompositeType(BooleanType,ReversedType(IntegerType),AsciiType)", "1ia", COMPOSITE},
    {"ReversedType(CompositeType(AsciiType,TimeUUIDType))", "at", COMPOSITE},
    {"DynamicCompositeType(b=>BytesType,i=>IntegerType,t=>TimeUUIDType)", "bit", DYNAMIC},
};

ClnBytes random_noise(gsize len)
{
    static guint32 noise[NOISE_SIZE / sizeof(guint32)];
    if (!noise[0]) {
        g_autoptr(GRand) source = g_rand_new_with_seed(1);
        for (gsize i = 0; i < G_N_ELEMENTS(noise); i++)
            noise[i] = g_rand_int(source);
    }
    return cln_bytes((const guint8 *)noise + random_below(NOISE_SIZE - len), len);
}

static void append_text(ClnBuffer *out, gboolean is_ascii)
{
    static const gunichar letters[] = {0, 1, ' ', 'A', 'a', 'b', 0x7f, 0xe9, 0xffff, 0x10000};
    for (gint left = random_size(12); left > 0; left--) {
        char bytes[6];
        gunichar letter = letters[random_below(is_ascii ? 7 : G_N_ELEMENTS(letters))];
        cln_buffer_append(out, cln_bytes(bytes, (gsize)g_unichar_to_utf8(letter, bytes)));
    }
}

static void append_part(ClnBuffer *out, char letter)
{
    if (g_ascii_isdigit(letter)) {
        append_edgy_bytes(out, (gsize)g_ascii_digit_value(letter));
    } else if (letter == 'a' || letter == 'u') {
        append_text(out, letter == 'a');
    } else if (letter == 'g' || letter == 't') {
        append_edgy_bytes(out, 16);
        guint8 *version = &out->data[out->len - 10];
        *version = letter == 't' || one_in(2) ? 0x10 | (*version & 0x0f) : *version;
    } else if (letter == 'd') {
        cln_buffer_append_be(out, (guint64)(random_int(9) - 4), 4);
        append_edgy_bytes(out, (gsize)random_size(9));
    } else {
        /* Now and then a name that is larger than a page. */
        append_edgy_bytes(out, (gsize)(letter == 'b' && one_in(200) ? 3000 : random_size(12)));
    }
}

static void append_name(ClnBuffer *out, const Comparator *comparator)
{
    if (comparator->form == SIMPLE) {
        append_part(out, comparator->parts[0]);
        return;
    }
    gint most = (gint)strlen(comparator->parts);
    for (gint i = 0, count = 1 + random_int(most); i < count; i++) {
        char letter = comparator->parts[comparator->form == DYNAMIC ? random_int(most) : i];
        if (comparator->form == DYNAMIC)
            cln_buffer_append_be(out, 0x8000U | (guint8)letter, 2);
        g_auto(ClnBuffer) part = {0};
        if (!one_in(4))
            append_part(&part, letter);
        cln_buffer_append_be(out, part.len, 2);
        cln_buffer_append(out, cln_buffer_bytes(&part));
        /* A last end byte of -1 or 1 makes a bound around a prefix. */
        cln_buffer_append_byte(out, i + 1 == count && one_in(4) ? (one_in(2) ? 0xff : 1) : 0);
    }
}

static int compare_names(const void *a, const void *b, void *type)
{
    return cln_type_compare(type, *(const ClnBytes *)a, *(const ClnBytes *)b);
}

static int compare_keys(const void *a, const void *b, void *partitioner)
{
    return compare_row_keys(partitioner, *(const ClnBytes *)a, *(const ClnBytes *)b);
}

static Pool fill(GStringChunk *arena, const Comparator *comparator, gint count,
                 GCompareDataFunc compare, const void *order)
{
    Pool pool = {NULL, g_new0(ClnBytes, count), 1};
    g_auto(ClnBuffer) name = {0};
    for (gint i = 0; i < count; i++) {
        name.len = 0;
        append_name(&name, comparator);
        pool.at[i] = cln_bytes_copy(arena, cln_buffer_bytes(&name));
    }
    g_qsort_with_data(pool.at, count, sizeof *pool.at, compare, (gpointer)order);
    for (gint i = 1; i < count; i++) {
        if (compare(&pool.at[pool.count - 1], &pool.at[i], (gpointer)order))
            pool.at[pool.count++] = pool.at[i];
    }
    return pool;
}

Pool pool_of_names(GStringChunk *arena, gint count)
{
    const Comparator *comparator = &PICK(comparators);
    const ClnType *type = type_named(comparator->type);
    Pool pool = fill(arena, comparator, count, compare_names, type);
    pool.type = type;
    return pool;
}

Pool pool_of_keys(GStringChunk *arena, const ClnPartitioner *partitioner, gint count)
{
    /* These two write their tokens as text. */
    gboolean is_text = strstr(partitioner->name, "OrderPreserving") != NULL;
    return fill(arena, &(Comparator){.parts = is_text ? "u" : "b"}, count, compare_keys,
                partitioner);
}

void pool_clear(Pool *pool)
{
    g_clear_pointer(&pool->at, g_free);
}
