/* The input is a comparator's name. It is refused with a reason, or is a type that both of its own
 * names lead back to. */
#include "model/type.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    const ClnType *type = cln_type_find(text, NULL, &error);
    const ClnType *plain = cln_type_find_builtin(cln_bytes(data, size));
    if (!type) {
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return 0;
    }
    g_assert_true(!plain || plain == type);
    g_assert_true(cln_type_find(type->class_name, NULL, NULL) == type);
    g_assert_true(cln_type_equal(cln_type_find(type->name, NULL, NULL), type));
    return 0;
}
