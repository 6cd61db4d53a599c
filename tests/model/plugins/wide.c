/* A plug-in whose key is far longer than the name: each byte, 1000 times. */
#include <colonnade/comparator.h>

enum {
    REPEATS = 1000,
};

static size_t sort_key(const void *name, size_t len, void *out, size_t room)
{
    for (size_t i = 0; i < len * REPEATS && i < room; i++)
        ((char *)out)[i] = ((const char *)name)[i / REPEATS];
    return len * REPEATS;
}

const ClnComparator *cln_comparator_entry(void)
{
    static const ClnComparator comparator = {CLN_COMPARATOR_ABI, sizeof comparator, "WideType",
                                             sort_key};
    return &comparator;
}
