/* The input is a byte that picks a type, then two names with FE between them. Sort keys have to
 * order the names as the reference does, and to lead back to an equal name where they can. */
#include "../model/references.h"
#include "model/type.h"
#include "target.h"

static const char *const nested[] = {
    "ReversedType(DecimalType)",
    "CompositeType(UTF8Type,IntegerType,TimeUUIDType)",
    "CompositeType(ReversedType(BytesType),CompositeType(BooleanType,DoubleType))",
    "ReversedType(CompositeType(AsciiType,DecimalType))",
    "DynamicCompositeType(a=>AsciiType,i=>IntegerType,r=>ReversedType(BytesType))",
    "ListType(IntegerType)",
    "SetType(UTF8Type)",
    "ReversedType(MapType(Int32Type,ListType(BytesType)))",
    "TupleType(DecimalType,UTF8Type,TupleType(BooleanType))",
    "UserType(app,70,78:Int32Type,79:SetType(UTF8Type))",
    ("CompositeType(ReversedType(Int32Type),UTF8Type,"
     "ColumnToCollectionType(6c:ListType(Int32Type),6d:MapType(IntegerType,UTF8Type)))"),
};

static void check_restoring(const ClnType *type, ClnBytes key)
{
    g_auto(ClnBuffer) name = {0};
    g_auto(ClnBuffer) again = {0};
    if (!cln_type_restore(type, key, &name))
        return;
    g_assert_null(cln_type_check(type, cln_buffer_bytes(&name)));
    cln_type_append_key(type, cln_buffer_bytes(&name), &again);
    g_assert_true(cln_bytes_equal(cln_buffer_bytes(&again), key));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    gsize choice = *data % (reference_count + G_N_ELEMENTS(nested));
    const Reference *reference = choice < reference_count ? &references[choice] : NULL;
    const ClnType *type =
        cln_type_find(reference ? reference->name : nested[choice - reference_count], NULL, NULL);
    ClnBytes b = cln_bytes(data + 1, size - 1), a = take_field(&b, 0xFE);
    if (cln_type_check(type, a) || cln_type_check(type, b))
        return 0;

    g_auto(ClnBuffer) key_a = {0};
    g_auto(ClnBuffer) key_b = {0};
    cln_type_append_key(type, a, &key_a);
    cln_type_append_key(type, b, &key_b);
    int order = sign(cln_bytes_compare(cln_buffer_bytes(&key_a), cln_buffer_bytes(&key_b)));
    g_assert_cmpint(order, ==, sign(cln_type_compare(type, a, b)));
    if (reference && a.len && b.len)
        g_assert_cmpint(order, ==, sign(reference->compare(a, b)));
    check_restoring(type, cln_buffer_bytes(&key_a));
    return 0;
}
