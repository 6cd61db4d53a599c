#include "tools/migrate/sheaf.h"

enum {
    MOST_REFUSALS = 256,
};

ClnSheaf *cln_sheaf_new(const ClnShape *family)
{
    ClnSheaf *sheaf = g_new(ClnSheaf, 1);
    *sheaf = (ClnSheaf){family, g_array_new(FALSE, FALSE, sizeof(ClnDatum)),
                        .faults = g_ptr_array_new_with_free_func(g_free)};
    return sheaf;
}

void cln_sheaf_free(ClnSheaf *sheaf)
{
    g_array_unref(sheaf->data);
    g_ptr_array_unref(sheaf->faults);
    g_free(sheaf->text);
    g_clear_error(&sheaf->error);
    cln_arena_clear(&sheaf->arena);
    g_free(sheaf);
}

void cln_sheaf_add(ClnSheaf *sheaf, const ClnDatum *datum)
{
    const ClnDatum *last = sheaf->data->len ? cln_sheaf_at(sheaf, sheaf->data->len - 1) : NULL;
    gboolean is_beside = last && cln_datum_is_beside(last, datum);
    ClnDatum kept = *datum;
    kept.key = is_beside ? last->key : cln_arena_keep(&sheaf->arena, datum->key);
    kept.super = is_beside ? last->super : cln_arena_keep(&sheaf->arena, datum->super);
    kept.name = cln_arena_keep(&sheaf->arena, datum->name);
    kept.value = cln_arena_keep(&sheaf->arena, datum->value);
    g_array_append_val(sheaf->data, kept);
    sheaf->size += cln_datum_size(datum);
}

char *cln_datum_describe(const ClnShape *family, const ClnDatum *datum)
{
    GString *text = g_string_new(family->title);
    const ClnBytes parts[] = {datum->key, datum->super, datum->name};
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].data)
            g_string_append_printf(text, "[%s]", CLN_QUOTE(parts[i]));
    }
    return g_string_free(text, FALSE);
}

void cln_sheaf_fault(ClnSheaf *sheaf, ClnDatum *datum, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *name = cln_datum_describe(sheaf->family, datum);
    g_ptr_array_add(sheaf->faults, g_strconcat(name, ": ", cause, NULL));
    datum->is_left_out = TRUE;
}

gboolean cln_sheaf_refuse(ClnSheaf *sheaf, ClnDatum *datum, const GError *cause)
{
    if (datum->is_left_out)
        return TRUE;
    if (++sheaf->refusals > MOST_REFUSALS)
        return FALSE;
    cln_sheaf_fault(sheaf, datum, "%s", cause->message);
    return TRUE;
}
