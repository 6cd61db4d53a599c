#include "model/collation.h"

enum {
    LEVELS = 3,
    BEYOND_ASCII = 0x8000, /* a primary weight above all those in the table */
    REPLACEMENT = 0xfffd,
};

/* The primary, secondary and tertiary weight of each character, listed in collation order. A
 * character that is not listed has no weight, and is ignored. */
static const guint8 weights[128][LEVELS] = {
    [' '] = {0, 1, 0},   ['\r'] = {0, 14, 0}, ['\t'] = {0, 15, 0}, ['\n'] = {0, 16, 0},
    ['\f'] = {0, 17, 0}, ['\v'] = {0, 18, 0}, ['-'] = {0, 109, 1}, ['_'] = {1, 0, 0},
    [','] = {3, 0, 0},   [';'] = {4, 0, 0},   [':'] = {5, 0, 0},   ['!'] = {6, 0, 0},
    ['?'] = {8, 0, 0},   ['/'] = {10, 0, 0},  ['.'] = {11, 0, 0},  ['`'] = {13, 0, 0},
    ['^'] = {14, 0, 0},  ['~'] = {16, 0, 0},  ['\''] = {19, 0, 0}, ['"'] = {20, 0, 0},
    ['('] = {23, 0, 0},  [')'] = {24, 0, 0},  ['['] = {25, 0, 0},  [']'] = {26, 0, 0},
    ['{'] = {27, 0, 0},  ['}'] = {28, 0, 0},  ['@'] = {33, 0, 0},  ['$'] = {39, 0, 0},
    ['*'] = {52, 0, 0},  ['\\'] = {53, 0, 0}, ['&'] = {54, 0, 0},  ['#'] = {55, 0, 0},
    ['%'] = {56, 0, 0},  ['+'] = {57, 0, 0},  ['<'] = {61, 0, 0},  ['='] = {62, 0, 0},
    ['>'] = {63, 0, 0},  ['|'] = {65, 0, 0},  ['0'] = {69, 0, 0},  ['1'] = {70, 0, 0},
    ['2'] = {71, 0, 0},  ['3'] = {72, 0, 0},  ['4'] = {73, 0, 0},  ['5'] = {74, 0, 0},
    ['6'] = {75, 0, 0},  ['7'] = {76, 0, 0},  ['8'] = {77, 0, 0},  ['9'] = {78, 0, 0},
    ['a'] = {82, 0, 0},  ['A'] = {82, 0, 1},  ['b'] = {83, 0, 0},  ['B'] = {83, 0, 1},
    ['c'] = {84, 0, 0},  ['C'] = {84, 0, 1},  ['d'] = {85, 0, 0},  ['D'] = {85, 0, 1},
    ['e'] = {87, 0, 0},  ['E'] = {87, 0, 1},  ['f'] = {88, 0, 0},  ['F'] = {88, 0, 1},
    ['g'] = {89, 0, 0},  ['G'] = {89, 0, 1},  ['h'] = {90, 0, 0},  ['H'] = {90, 0, 1},
    ['i'] = {91, 0, 0},  ['I'] = {91, 0, 1},  ['j'] = {92, 0, 0},  ['J'] = {92, 0, 1},
    ['k'] = {93, 0, 0},  ['K'] = {93, 0, 1},  ['l'] = {94, 0, 0},  ['L'] = {94, 0, 1},
    ['m'] = {95, 0, 0},  ['M'] = {95, 0, 1},  ['n'] = {96, 0, 0},  ['N'] = {96, 0, 1},
    ['o'] = {97, 0, 0},  ['O'] = {97, 0, 1},  ['p'] = {98, 0, 0},  ['P'] = {98, 0, 1},
    ['q'] = {99, 0, 0},  ['Q'] = {99, 0, 1},  ['r'] = {100, 0, 0}, ['R'] = {100, 0, 1},
    ['s'] = {101, 0, 0}, ['S'] = {101, 0, 1}, ['t'] = {102, 0, 0}, ['T'] = {102, 0, 1},
    ['u'] = {103, 0, 0}, ['U'] = {103, 0, 1}, ['v'] = {104, 0, 0}, ['V'] = {104, 0, 1},
    ['w'] = {105, 0, 0}, ['W'] = {105, 0, 1}, ['x'] = {106, 0, 0}, ['X'] = {106, 0, 1},
    ['y'] = {107, 0, 0}, ['Y'] = {107, 0, 1}, ['z'] = {108, 0, 0}, ['Z'] = {108, 0, 1},
};

static gunichar next_character(ClnBytes *text)
{
    const char *at = (const char *)text->data;
    gunichar c =
        *text->data < 0x80 ? *text->data : g_utf8_get_char_validated(at, (gssize)text->len);
    gboolean valid = g_unichar_validate(c);
    *text = cln_bytes_after(*text, valid ? (gsize)(g_utf8_next_char(at) - at) : 1);
    return valid ? c : REPLACEMENT;
}

static void append_code_unit(gunichar unit, int level, ClnBuffer *out)
{
    if (level == 0) {
        cln_buffer_append_be(out, BEYOND_ASCII, 2);
        cln_buffer_append_be(out, MIN(unit + 1, G_MAXUINT16), 2);
    } else {
        cln_buffer_append_be(out, 1, 2);
    }
}

static void append_character(gunichar c, int level, ClnBuffer *out)
{
    if (c > G_MAXUINT16) {
        append_code_unit(0xd800 + ((c - 0x10000) >> 10), level, out);
        append_code_unit(0xdc00 + (c & 0x3ff), level, out);
    } else if (c >= G_N_ELEMENTS(weights)) {
        append_code_unit(c, level, out);
    } else {
        const guint8 *weight = weights[c];
        if (weight[0] || (level > 0 && (weight[1] || weight[2])))
            cln_buffer_append_be(out, weight[level] + 1U, 2);
    }
}

void cln_collation_key(ClnBytes text, ClnBuffer *out)
{
    for (int level = 0; level < LEVELS; level++) {
        if (level > 0)
            cln_buffer_append_be(out, 0, 2);
        for (ClnBytes rest = text; rest.len;)
            append_character(next_character(&rest), level, out);
    }
}
