/* A plug-in from a time when the struct ended at sort_key. It sorts names by their last byte
 * first. What follows the struct in memory would refuse every name, were it read as a field. */
#include <colonnade/comparator.h>

static size_t sort_key(const void *name, size_t len, void *out, size_t room)
{
    for (size_t i = 0; i < len && i < room; i++)
        ((char *)out)[i] = ((const char *)name)[len - 1 - i];
    return len;
}

static const char *refuse(const void *bytes, size_t len)
{
    (void)bytes, (void)len;
    return "the loader read past the size of the struct";
}

const ClnComparator *cln_comparator_entry(void)
{
    static const ClnComparator comparator = {
        CLN_COMPARATOR_ABI, offsetof(ClnComparator, validate), "OldType", sort_key, refuse,
        sort_key,
    };
    return &comparator;
}
