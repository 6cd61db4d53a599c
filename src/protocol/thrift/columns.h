/* columns.h: the fields of the Thrift structs that hold columns, for the server and its clients. */
#pragma once

#include "protocol/thrift/wire.h"

extern const ClnStructSpec cln_entry_spec; /* ColumnOrSuperColumn */
extern const ClnStructSpec cln_super_spec; /* CounterSuperColumn has the same fields */
extern const ClnStructSpec
    cln_column_spec; /* whose reader checks for the value and the timestamp */
extern const ClnStructSpec cln_counter_spec;
