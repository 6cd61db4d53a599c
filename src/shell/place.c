#include "shell/place.h"

#include "shell/tokens.h"

ClnFamilyInfo *cln_family_info_new(const char *keyspace, const char *name, const char *comparator,
                                   const char *subcomparator)
{
    ClnFamilyInfo family = {
        .keyspace = g_strdup(keyspace),
        .name = g_strdup(name),
        .comparator = g_strdup(comparator),
        .subcomparator = g_strdup(subcomparator),
        .keys = cln_notation_for_class(NULL),
        .names = cln_notation_for_class(comparator),
        .subnames = cln_notation_for_class(subcomparator),
        .values = cln_notation_for_class(NULL),
    };
    return g_memdup2(&family, sizeof family);
}

void cln_family_info_free(gpointer family)
{
    ClnFamilyInfo *info = family;
    g_free(info->keyspace);
    g_free(info->name);
    g_free(info->comparator);
    g_free(info->subcomparator);
    g_free(info);
}

gboolean cln_place_holds_super_columns(const ClnPlace *place)
{
    return place->family->subcomparator && !place->super_column.data;
}

const ClnNotation *cln_place_names(const ClnPlace *place)
{
    return place->super_column.data ? place->family->subnames : place->family->names;
}

static void print_step(FILE *out, const ClnNotation *notation, ClnBytes step)
{
    if (!step.data)
        return;
    fputc('[', out);
    cln_literal_print(out, notation, step);
    fputc(']', out);
}

void cln_place_print(FILE *out, const ClnPlace *place, ClnBytes name)
{
    g_autofree char *family = cln_tokens_spell_name(place->family->name);
    fputs(family, out);
    print_step(out, place->family->keys, place->key);
    print_step(out, place->family->names, place->super_column);
    print_step(out, cln_place_names(place), name);
}

static void item_clear(gpointer item)
{
    g_clear_pointer(&((ClnItem *)item)->children, g_array_unref);
}

GArray *cln_items_new(void)
{
    GArray *items = g_array_new(FALSE, TRUE, sizeof(ClnItem));
    g_array_set_clear_func(items, item_clear);
    return items;
}
