#include "protocol/thrift/structs.h"

const ClnStructSpec cln_column_spec = {
    "Column",
    {[1] = {"name", CLN_T_STRING, TRUE},
     {"value", CLN_T_STRING},
     {"timestamp", CLN_T_I64},
     {"ttl", CLN_T_I32}},
};

const ClnStructSpec cln_counter_column_spec = {
    "CounterColumn",
    {[1] = {"name", CLN_T_STRING, TRUE}, {"value", CLN_T_I64, TRUE}},
};

const ClnStructSpec cln_super_column_spec = {
    "SuperColumn",
    {[1] = {"name", CLN_T_STRING, TRUE}, {"columns", CLN_T_LIST, TRUE}},
};

const ClnStructSpec cln_entry_spec = {
    "ColumnOrSuperColumn",
    {[1] = {"column", CLN_T_STRUCT},
     {"super_column", CLN_T_STRUCT},
     {"counter_column", CLN_T_STRUCT},
     {"counter_super_column", CLN_T_STRUCT}},
};

const ClnStructSpec cln_key_slice_spec = {
    "KeySlice",
    {[1] = {"key", CLN_T_STRING, TRUE}, {"columns", CLN_T_LIST, TRUE}},
};

const ClnStructSpec cln_column_path_spec = {
    "ColumnPath",
    {[3] = {"column_family", CLN_T_STRING, TRUE},
     {"super_column", CLN_T_STRING},
     {"column", CLN_T_STRING}},
};

const ClnStructSpec cln_column_parent_spec = {
    "ColumnParent",
    {[3] = {"column_family", CLN_T_STRING, TRUE}, {"super_column", CLN_T_STRING}},
};

const ClnStructSpec cln_predicate_spec = {
    "SlicePredicate",
    {[1] = {"column_names", CLN_T_LIST}, {"slice_range", CLN_T_STRUCT}},
};

const ClnStructSpec cln_slice_range_spec = {
    "SliceRange",
    {[1] = {"start", CLN_T_STRING, TRUE},
     {"finish", CLN_T_STRING, TRUE},
     {"reversed", CLN_T_BOOL, TRUE},
     {"count", CLN_T_I32, TRUE}},
};

const ClnStructSpec cln_key_range_spec = {
    "KeyRange",
    {[1] = {"start_key", CLN_T_STRING},
     {"end_key", CLN_T_STRING},
     {"start_token", CLN_T_STRING},
     {"end_token", CLN_T_STRING},
     {"count", CLN_T_I32, TRUE},
     {"row_filter", CLN_T_LIST}},
};

const ClnStructSpec cln_index_expression_spec = {
    "IndexExpression",
    {[1] = {"column_name", CLN_T_STRING, TRUE},
     {"op", CLN_T_I32, TRUE},
     {"value", CLN_T_STRING, TRUE}},
};

const ClnStructSpec cln_mutation_spec = {
    "Mutation",
    {[1] = {"column_or_supercolumn", CLN_T_STRUCT}, {"deletion", CLN_T_STRUCT}},
};

const ClnStructSpec cln_deletion_spec = {
    "Deletion",
    {[1] = {"timestamp", CLN_T_I64}, {"super_column", CLN_T_STRING}, {"predicate", CLN_T_STRUCT}},
};

const ClnStructSpec cln_authentication_spec = {
    "AuthenticationRequest",
    {[1] = {"credentials", CLN_T_MAP, TRUE}},
};

const ClnStructSpec cln_exception_spec = {
    "TApplicationException",
    {[1] = {"message", CLN_T_STRING}, {"type", CLN_T_I32}},
};
