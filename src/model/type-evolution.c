/* Schema evolution: which changes to a type keep its stored data readable, and how a changed user
 * type is substituted into the types that contain it. */
#include "model/type.h"

static gboolean cell_paths_extend(const ClnType *after, const ClnType *before)
{
    for (guint i = 0; i < before->count; i++) {
        gint position = cln_type_find_label(after, cln_bytes_of(before->labels[i]));
        if (position >= 0 && !cln_type_extends(after->parts[position], before->parts[i]))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_type_extends(const ClnType *after, const ClnType *before)
{
    if (cln_type_equal(after, before))
        return TRUE;
    if (!after || !before || after->kind != before->kind || after->kind == CLN_TYPE_SIMPLE ||
        after->kind == CLN_TYPE_DYNAMIC)
        return FALSE;
    if (after->kind == CLN_TYPE_CELL_PATH)
        return cell_paths_extend(after, before);
    if (after->kind == CLN_TYPE_USER ? after->count < before->count : after->count != before->count)
        return FALSE;
    for (guint i = 0; i < before->count; i++) {
        if (!cln_type_extends(after->parts[i], before->parts[i]))
            return FALSE;
    }
    return cln_type_extends(after->base, before->base);
}

gboolean cln_type_contains(const ClnType *type, const ClnType *inner)
{
    gboolean contains = type == inner || (type->base && cln_type_contains(type->base, inner));
    for (guint i = 0; !contains && i < type->count; i++)
        contains = cln_type_contains(type->parts[i], inner);
    return contains;
}

const ClnType *cln_type_replace(const ClnType *type, const ClnType *before, const ClnType *after,
                                GError **error)
{
    if (type == before)
        return after;
    if (type->kind == CLN_TYPE_DYNAMIC || !cln_type_contains(type, before))
        return type;
    ClnType like = *type;
    g_autofree const ClnType **parts = g_new(const ClnType *, type->count);
    like.parts = parts;
    for (guint i = 0; i < type->count; i++) {
        parts[i] = cln_type_replace(type->parts[i], before, after, error);
        if (!parts[i])
            /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
            return NULL;
    }
    like.base = type->base ? cln_type_replace(type->base, before, after, error) : NULL;
    return like.base || !type->base ? cln_type_make(&like, error) : NULL;
}
