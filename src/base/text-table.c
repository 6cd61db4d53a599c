#include "base/text-table.h"

enum {
    GAP = 2,
};

struct ClnTextTable {
    GPtrArray *rows; /* of GStrv */
    GArray *widths;  /* of int, for each column */
};

ClnTextTable *cln_text_table_new(void)
{
    ClnTextTable *table = g_new(ClnTextTable, 1);
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    table->widths = g_array_new(FALSE, TRUE, sizeof(int));
    return table;
}

void cln_text_table_free(ClnTextTable *table)
{
    g_ptr_array_unref(table->rows);
    g_array_unref(table->widths);
    g_free(table);
}

/* The number of terminal columns that @text takes. */
static int display_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

void cln_text_table_add(ClnTextTable *table, const char *cell, ...)
{
    g_autoptr(GStrvBuilder) row = g_strv_builder_new();
    va_list cells;
    va_start(cells, cell);
    for (guint i = 0; cell; i++, cell = va_arg(cells, const char *)) {
        g_strv_builder_add(row, cell);
        if (i == table->widths->len)
            g_array_set_size(table->widths, i + 1);
        int *widest = &g_array_index(table->widths, int, i), width = display_width(cell);
        *widest = MAX(*widest, width);
    }
    va_end(cells);
    g_ptr_array_add(table->rows, g_strv_builder_end(row));
}

void cln_text_table_print(const ClnTextTable *table, FILE *out)
{
    for (guint r = 0; r < table->rows->len; r++) {
        char **cells = table->rows->pdata[r];
        int padding = 0;
        for (guint i = 0; cells[i]; i++) {
            fprintf(out, "%*s%s", padding, "", cells[i]);
            padding = g_array_index(table->widths, int, i) - display_width(cells[i]) + GAP;
        }
        fputc('\n', out);
    }
}
