#include "model/schema.h"

#include "base/error.h"
#include "model/schema-fields.h"

/* The first byte of a key in a keyspace's @dependents. */
typedef enum {
    ON_INDEX = 'i',
    ON_TYPE = 't',
} Dependency;

/* Keys. A NUL ends each name but the last, so the entries for one name share a prefix. */

static ClnBytes key_of_names(ClnBuffer *key, const char *outer, ClnBytes inner)
{
    cln_buffer_append(key, cln_bytes(outer, strlen(outer) + 1));
    cln_buffer_append(key, inner);
    return cln_buffer_bytes(key);
}

static ClnBytes key_of_dependent(ClnBuffer *key, Dependency kind, const char *name, ClnBytes family)
{
    cln_buffer_append_byte(key, kind);
    return key_of_names(key, name, family);
}

/* Lookups */

/* Returns a hint for an error message if a name differs from @name only in case, or else "". */
static char *case_hint(const ClnTrie *by_name, ClnBytes name)
{
    const char *known = cln_trie_find_ignoring_case(by_name, name);
    return known ? g_strdup_printf(" (letter case matters: there is \"%s\")", known) : g_strdup("");
}

const ClnKeyspace *cln_schema_find(const ClnSchema *schema, ClnBytes name, GError **error)
{
    const ClnKeyspace *keyspace = cln_trie_get(schema->keyspaces, name);
    if (keyspace || !error)
        return keyspace;
    g_autofree char *hint = case_hint(schema->keyspaces, name);
    return cln_invalid_null(error, "there is no keyspace %s%s", CLN_QUOTE(name), hint);
}

const ClnFamily *cln_keyspace_find(const ClnKeyspace *keyspace, ClnBytes name, GError **error)
{
    const ClnFamily *family = cln_trie_get(keyspace->families, name);
    if (family || !error)
        return family;
    g_autofree char *text = g_strndup((const char *)name.data, name.len);
    g_autofree char *hint = case_hint(keyspace->families, name);
    const char *why = text ? cln_properties_get(keyspace->unserved, text) : NULL;
    if (why)
        return cln_invalid_null(
            error, "keyspace \"%s\": the cluster's table %s is not served as a column family: %s",
            keyspace->name, CLN_QUOTE(name), why);
    return cln_invalid_null(error, "keyspace \"%s\" has no column family %s%s", keyspace->name,
                            CLN_QUOTE(name), hint);
}

const ClnFamily *cln_schema_find_family(const ClnSchema *schema, const char *keyspace,
                                        const char *name)
{
    const ClnKeyspace *found = cln_schema_find(schema, cln_bytes_of(keyspace), NULL);
    return found ? cln_keyspace_find(found, cln_bytes_of(name), NULL) : NULL;
}

const ClnFamily *cln_schema_find_retired(const ClnSchema *schema, const char *keyspace,
                                         ClnBytes name)
{
    g_auto(ClnBuffer) key = {0};
    return cln_trie_get(schema->retired, key_of_names(&key, keyspace, name));
}

const ClnFamily *cln_schema_find_by_id(const ClnSchema *schema, guint32 id)
{
    return cln_trie_get(schema->by_id, cln_bytes(&id, sizeof id));
}

gboolean cln_schema_serves(const ClnSchema *schema, const ClnFamily *family)
{
    return cln_schema_find_family(schema, family->keyspace, family->name) == family;
}

const ClnType *cln_keyspace_find_type(const ClnKeyspace *keyspace, const char *name)
{
    for (guint i = 0; i < keyspace->types->len; i++) {
        const ClnType *type = keyspace->types->pdata[i];
        if (g_str_equal(type->user_name, name))
            return type;
    }
    return NULL;
}

/* Lists */

static gint compare_positions(gconstpointer left, gconstpointer right, gpointer offset)
{
    guint32 a = G_STRUCT_MEMBER(guint32, *(const gpointer *)left, GPOINTER_TO_SIZE(offset)),
            b = G_STRUCT_MEMBER(guint32, *(const gpointer *)right, GPOINTER_TO_SIZE(offset));
    return (a > b) - (a < b);
}

static GPtrArray *in_order(GPtrArray *items, gsize position_offset)
{
    g_ptr_array_sort_with_data(items, compare_positions, GSIZE_TO_POINTER(position_offset));
    return items;
}

GPtrArray *cln_schema_changed_keyspaces(const ClnSchema *schema, const ClnSchema *other)
{
    return in_order(cln_trie_difference(schema->keyspaces, other ? other->keyspaces : NULL),
                    offsetof(ClnKeyspace, position));
}

GPtrArray *cln_keyspace_changed_families(const ClnKeyspace *keyspace, const ClnKeyspace *other)
{
    return in_order(cln_trie_difference(keyspace->families, other ? other->families : NULL),
                    offsetof(ClnFamily, position));
}

static GPtrArray *changed_served_families(const ClnSchema *schema, const ClnSchema *other)
{
    GPtrArray *families = g_ptr_array_new();
    g_autoptr(GPtrArray) keyspaces = cln_schema_changed_keyspaces(schema, other);
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        const ClnKeyspace *counterpart =
            other ? cln_schema_find(other, cln_bytes_of(keyspace->name), NULL) : NULL;
        g_autoptr(GPtrArray) changed = cln_keyspace_changed_families(keyspace, counterpart);
        g_ptr_array_extend(families, changed, NULL, NULL);
    }
    return families;
}

GPtrArray *cln_schema_changed_families(const ClnSchema *schema, const ClnSchema *other)
{
    GPtrArray *families = changed_served_families(schema, other);
    g_autoptr(GPtrArray) retired =
        cln_trie_difference(schema->retired, other ? other->retired : NULL);
    g_ptr_array_extend(families, retired, NULL, NULL);
    return families;
}

GPtrArray *cln_schema_keyspaces(const ClnSchema *schema)
{
    return cln_schema_changed_keyspaces(schema, NULL);
}

GPtrArray *cln_keyspace_families(const ClnKeyspace *keyspace)
{
    return cln_keyspace_changed_families(keyspace, NULL);
}

GPtrArray *cln_schema_families(const ClnSchema *schema)
{
    return changed_served_families(schema, NULL);
}

GPtrArray *cln_schema_retired_families(const ClnSchema *schema, const char *keyspace)
{
    g_auto(ClnBuffer) key = {0};
    return cln_trie_values(schema->retired,
                           keyspace ? key_of_names(&key, keyspace, CLN_EMPTY) : CLN_EMPTY);
}

GPtrArray *cln_schema_stored_families(const ClnSchema *schema)
{
    return cln_schema_changed_families(schema, NULL);
}

static GPtrArray *dependents_of(const ClnKeyspace *keyspace, Dependency kind, const char *name)
{
    g_auto(ClnBuffer) key = {0};
    return in_order(
        cln_trie_values(keyspace->dependents, key_of_dependent(&key, kind, name, CLN_EMPTY)),
        offsetof(ClnFamily, position));
}

GPtrArray *cln_keyspace_families_with_index(const ClnKeyspace *keyspace, const char *name)
{
    return dependents_of(keyspace, ON_INDEX, name);
}

GPtrArray *cln_keyspace_families_with_type(const ClnKeyspace *keyspace, const char *name)
{
    return dependents_of(keyspace, ON_TYPE, name);
}

/* The entries by which a family is found other than by its name. They borrow the family. */

typedef void (*EntryFunc)(ClnTrie **trie, ClnBytes key, const ClnFamily *family);

static void add_entry(ClnTrie **trie, ClnBytes key, const ClnFamily *family)
{
    cln_trie_set(trie, key, (gpointer)family, NULL);
}

/* A family's successor may have taken over its ids already. */
static void remove_entry(ClnTrie **trie, ClnBytes key, const ClnFamily *family)
{
    if (cln_trie_get(*trie, key) == family)
        cln_trie_remove(trie, key);
}

static void visit_ids(ClnSchema *draft, const ClnFamily *family, EntryFunc visit)
{
    if (family->id)
        visit(&draft->by_id, cln_bytes(&family->id, sizeof family->id), family);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        if (column->index_id)
            visit(&draft->by_id, cln_bytes(&column->index_id, sizeof column->index_id), family);
    }
}

static void visit_dependency(ClnKeyspace *keyspace, const ClnFamily *family, Dependency kind,
                             const char *name, EntryFunc visit)
{
    g_auto(ClnBuffer) key = {0};
    visit(&keyspace->dependents, key_of_dependent(&key, kind, name, cln_bytes_of(family->name)),
          family);
}

static void visit_user_types(ClnKeyspace *keyspace, const ClnFamily *family, const ClnType *type,
                             EntryFunc visit)
{
    if (!type)
        return;
    if (type->kind == CLN_TYPE_USER)
        visit_dependency(keyspace, family, ON_TYPE, type->user_name, visit);
    visit_user_types(keyspace, family, type->base, visit);
    for (guint i = 0; i < type->count; i++)
        visit_user_types(keyspace, family, type->parts[i], visit);
}

static void visit_entries(ClnSchema *draft, ClnKeyspace *keyspace, const ClnFamily *family,
                          EntryFunc visit)
{
    visit_ids(draft, family, visit);
    visit_user_types(keyspace, family, family->key_type, visit);
    visit_user_types(keyspace, family, family->comparator, visit);
    visit_user_types(keyspace, family, family->value_type, visit);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        visit_user_types(keyspace, family, column->type, visit);
        if (column->index_name)
            visit_dependency(keyspace, family, ON_INDEX, column->index_name, visit);
    }
}

/* Changing keyspaces */

static gboolean is_printable(const char *name)
{
    if (!g_utf8_validate(name, -1, NULL))
        return FALSE;
    for (; *name; name = g_utf8_next_char(name)) {
        if (g_unichar_iscntrl(g_utf8_get_char(name)))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_new_name(const ClnTrie *by_name, const char *kind, const char *name,
                               GError **error)
{
    if (!*name || strlen(name) > CLN_MAX_SCHEMA_NAME_SIZE || !is_printable(name))
        return cln_invalid(error, "%s cannot name a %s; use 1 to %d bytes of printable text",
                           CLN_QUOTE_TEXT(name), kind, CLN_MAX_SCHEMA_NAME_SIZE);
    if (cln_trie_get(by_name, cln_bytes_of(name)))
        return cln_invalid(error, "there is already a %s \"%s\"; give each its own name", kind,
                           name);
    return TRUE;
}

static void keyspace_free(gpointer data)
{
    ClnKeyspace *keyspace = data;
    cln_trie_unref(keyspace->dependents);
    cln_trie_unref(keyspace->families);
    g_ptr_array_unref(keyspace->types);
    cln_schema_fields_free(cln_keyspace_fields, keyspace);
    g_clear_pointer(&keyspace->unserved, g_tree_unref);
    g_free(keyspace->name);
    g_free(keyspace);
}

static ClnKeyspace *keyspace_new(const ClnSchema *draft, const char *name)
{
    ClnKeyspace *keyspace = g_new0(ClnKeyspace, 1);
    keyspace->name = g_strdup(name);
    keyspace->replication_factor = 1;
    keyspace->durable_writes = TRUE;
    keyspace->types = g_ptr_array_new();
    keyspace->editor = draft->serial;
    return keyspace;
}

static ClnKeyspace *put_keyspace(ClnSchema *draft, ClnKeyspace *keyspace)
{
    cln_trie_set(&draft->keyspaces, cln_bytes_of(keyspace->name), keyspace, keyspace_free);
    return keyspace;
}

ClnKeyspace *cln_schema_add_keyspace(ClnSchema *draft, const char *name, GError **error)
{
    if (!check_new_name(draft->keyspaces, "keyspace", name, error))
        return NULL;
    ClnKeyspace *keyspace = keyspace_new(draft, name);
    keyspace->position = ++draft->last_position;
    return put_keyspace(draft, keyspace);
}

void cln_schema_restore_position(ClnSchema *draft, ClnKeyspace *keyspace, guint32 position)
{
    keyspace->position = position;
    draft->last_position = MAX(draft->last_position, position);
}

ClnKeyspace *cln_schema_edit_keyspace(ClnSchema *draft, const char *name)
{
    ClnKeyspace *original = cln_trie_get(draft->keyspaces, cln_bytes_of(name));
    if (original->editor == draft->serial)
        return original;
    ClnKeyspace *copy = keyspace_new(draft, name);
    cln_schema_fields_copy(cln_keyspace_fields, copy, original);
    g_ptr_array_extend(copy->types, original->types, NULL, NULL);
    copy->unserved = original->unserved ? g_tree_ref(original->unserved) : NULL;
    copy->families = cln_trie_ref(original->families);
    copy->position = original->position;
    copy->dependents = cln_trie_ref(original->dependents);
    copy->last_position = original->last_position;
    return put_keyspace(draft, copy);
}

void cln_schema_remove_keyspace(ClnSchema *draft, const ClnKeyspace *keyspace)
{
    g_autoptr(GPtrArray) families = cln_keyspace_families(keyspace);
    for (guint i = 0; i < families->len; i++)
        visit_ids(draft, families->pdata[i], remove_entry);
    cln_trie_remove(&draft->keyspaces, cln_bytes_of(keyspace->name));
}

/* Changing families */

gboolean cln_keyspace_check_new_name(const ClnKeyspace *keyspace, const char *name, GError **error)
{
    return check_new_name(keyspace->families, "column family", name, error);
}

void cln_schema_put_family(ClnSchema *draft, ClnFamily *family)
{
    ClnKeyspace *keyspace = cln_schema_edit_keyspace(draft, family->keyspace);
    ClnBytes name = cln_bytes_of(family->name);
    const ClnFamily *old = cln_trie_get(keyspace->families, name);
    if (old) {
        family->position = old->position;
        visit_entries(draft, keyspace, old, remove_entry);
    } else if (!family->position) {
        family->position = keyspace->last_position + 1;
    }
    keyspace->last_position = MAX(keyspace->last_position, family->position);
    cln_family_list_indexes(family);
    visit_entries(draft, keyspace, family, add_entry);
    cln_trie_set(&keyspace->families, name, family, (GDestroyNotify)cln_family_unref);
}

void cln_schema_put_retired(ClnSchema *draft, ClnFamily *family)
{
    g_auto(ClnBuffer) buffer = {0};
    ClnBytes key = key_of_names(&buffer, family->keyspace, cln_bytes_of(family->name));
    const ClnFamily *old = cln_trie_get(draft->retired, key);
    if (old)
        visit_ids(draft, old, remove_entry);
    cln_family_list_indexes(family);
    visit_ids(draft, family, add_entry);
    cln_trie_set(&draft->retired, key, family, (GDestroyNotify)cln_family_unref);
}

void cln_schema_remove_family(ClnSchema *draft, const ClnFamily *family)
{
    ClnBytes name = cln_bytes_of(family->name);
    if (cln_schema_serves(draft, family)) {
        ClnKeyspace *keyspace = cln_schema_edit_keyspace(draft, family->keyspace);
        visit_entries(draft, keyspace, family, remove_entry);
        cln_trie_remove(&keyspace->families, name);
    } else {
        g_auto(ClnBuffer) key = {0};
        visit_ids(draft, family, remove_entry);
        cln_trie_remove(&draft->retired, key_of_names(&key, family->keyspace, name));
    }
}

/* Schemas */

ClnSchema *cln_schema_new(void)
{
    static _Atomic guint64 last_serial;
    ClnSchema *schema = g_atomic_rc_box_new0(ClnSchema);
    schema->partitioner = cln_partitioner_default();
    schema->serial = ++last_serial;
    return schema;
}

ClnSchema *cln_schema_copy(const ClnSchema *schema)
{
    ClnSchema *copy = cln_schema_new();
    copy->partitioner = schema->partitioner;
    copy->keyspaces = cln_trie_ref(schema->keyspaces);
    copy->retired = cln_trie_ref(schema->retired);
    copy->by_id = cln_trie_ref(schema->by_id);
    copy->last_position = schema->last_position;
    return copy;
}

ClnSchema *cln_schema_ref(ClnSchema *schema)
{
    return g_atomic_rc_box_acquire(schema);
}

static void schema_clear(gpointer data)
{
    ClnSchema *schema = data;
    if (schema->store_data)
        schema->free_store_data(schema->store_data);
    cln_trie_unref(schema->by_id);
    cln_trie_unref(schema->keyspaces);
    cln_trie_unref(schema->retired);
}

void cln_schema_unref(ClnSchema *schema)
{
    g_atomic_rc_box_release_full(schema, schema_clear);
}
