#include "base/text-table.h"

enum {
    GAP = 2,
};

ClnTextTable *cln_text_table_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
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
    for (; cell; cell = va_arg(cells, const char *))
        g_strv_builder_add(row, cell);
    va_end(cells);
    g_ptr_array_add(table, g_strv_builder_end(row));
}

void cln_text_table_print(const ClnTextTable *table, FILE *out)
{
    g_autoptr(GArray) widths = g_array_new(FALSE, TRUE, sizeof(int));
    for (guint r = 0; r < table->len; r++) {
        char **cells = table->pdata[r];
        g_array_set_size(widths, MAX(widths->len, g_strv_length(cells)));
        for (guint i = 0; cells[i]; i++) {
            int *widest = &g_array_index(widths, int, i), width = display_width(cells[i]);
            *widest = MAX(*widest, width);
        }
    }
    for (guint r = 0; r < table->len; r++) {
        char **cells = table->pdata[r];
        int padding = 0;
        for (guint i = 0; cells[i]; i++) {
            fprintf(out, "%*s%s", padding, "", cells[i]);
            padding = g_array_index(widths, int, i) - display_width(cells[i]) + GAP;
        }
        fputc('\n', out);
    }
}
