/* A plug-in whose entry has the fault that the environment variable PLUGIN_FAULT names. */
#include <colonnade/comparator.h>

#include <stdlib.h>
#include <string.h>

static size_t sort_key(const void *name, size_t len, void *out, size_t room)
{
    memcpy(out, name, len < room ? len : room);
    return len;
}

static const struct {
    const char *fault;
    ClnComparator comparator;
} entries[] = {
    {"abi", {CLN_COMPARATOR_ABI + 1, sizeof(ClnComparator), "FaultyType", sort_key}},
    {"size", {CLN_COMPARATOR_ABI, 0, "FaultyType", sort_key}},
    {"no-name", {CLN_COMPARATOR_ABI, sizeof(ClnComparator), NULL, sort_key}},
    {"no-key", {CLN_COMPARATOR_ABI, sizeof(ClnComparator), "FaultyType", NULL}},
    {"odd-name", {CLN_COMPARATOR_ABI, sizeof(ClnComparator), "Faulty Type", sort_key}},
    {"taken-name", {CLN_COMPARATOR_ABI, sizeof(ClnComparator), "LongType", sort_key}},
};

const ClnComparator *cln_comparator_entry(void)
{
    const char *fault = getenv("PLUGIN_FAULT");
    for (size_t i = 0; fault && i < sizeof entries / sizeof *entries; i++) {
        if (!strcmp(entries[i].fault, fault))
            return &entries[i].comparator;
    }
    return NULL;
}
