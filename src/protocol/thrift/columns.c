#include "protocol/thrift/columns.h"

const ClnStructSpec cln_entry_spec = {
    "ColumnOrSuperColumn",
    {[1] = {"column", CLN_T_STRUCT},
     {"super_column", CLN_T_STRUCT},
     {"counter_column", CLN_T_STRUCT},
     {"counter_super_column", CLN_T_STRUCT}},
};

const ClnStructSpec cln_super_spec = {
    "SuperColumn",
    {[1] = {"name", CLN_T_STRING, TRUE}, {"columns", CLN_T_LIST, TRUE}},
};

const ClnStructSpec cln_column_spec = {
    "Column",
    {[1] = {"name", CLN_T_STRING, TRUE},
     {"value", CLN_T_STRING},
     {"timestamp", CLN_T_I64},
     {"ttl", CLN_T_I32}},
};

const ClnStructSpec cln_counter_spec = {
    "CounterColumn",
    {[1] = {"name", CLN_T_STRING, TRUE}, {"value", CLN_T_I64, TRUE}},
};
