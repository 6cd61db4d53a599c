/* Changes to the columns that have a cell for each element or field. list.c has the rest. */
#include "model/members.h"
#include "query/exec/list.h"

static gboolean put_members(const ClnCqlEditor *editor, const ClnCqlColumn *column, ClnBytes whole)
{
    ClnTypeKind kind = column->type->kind;
    ClnMemberReader reader = cln_members_of(column->type, whole);
    guint8 field[2];
    for (ClnMember member; cln_members_next(&reader, &member);) {
        cln_put_be(field, reader.count - 1, sizeof field);
        ClnBytes element = kind == CLN_TYPE_USER ? cln_bytes(field, sizeof field) : member.value;
        if (kind == CLN_TYPE_MAP)
            cln_members_next(&reader, &member);
        if (member.value.data &&
            !cln_cql_set_element(editor, column, element,
                                 kind == CLN_TYPE_SET ? CLN_EMPTY : member.value))
            return FALSE;
    }
    return TRUE;
}

static gboolean remove_members(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                               ClnBytes keys)
{
    ClnMemberReader reader = cln_members_of(assignment->value->type, keys);
    for (ClnMember member; cln_members_next(&reader, &member);) {
        if (!cln_cql_set_element(editor, assignment->part.column, member.value, CLN_ABSENT))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_cql_edit_collection(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                                 ClnBytes value)
{
    const ClnCqlPart *part = &assignment->part;
    const ClnCqlColumn *column = part->column;
    ClnBytes element;
    if (part->element)
        return cln_cql_evaluate_set(part->element, editor->scope, FALSE, &element, editor->error) &&
               cln_cql_set_element(editor, column, element, value);
    if (assignment->op == CLN_CQL_SUBTRACT)
        return remove_members(editor, assignment, value);
    /* What is set must outlive the delete of what it replaces. */
    ClnRange all;
    if ((assignment->op == CLN_CQL_ASSIGN || assignment->op == CLN_CQL_REMOVE) &&
        (!cln_cql_column_range(editor, column, &all) ||
         !cln_cql_delete_cells(editor, all,
                               editor->timestamp - (assignment->op == CLN_CQL_ASSIGN))))
        return FALSE;
    return column->type->kind == CLN_TYPE_LIST ? cln_cql_put_in_list(editor, assignment, value)
                                               : put_members(editor, column, value);
}
