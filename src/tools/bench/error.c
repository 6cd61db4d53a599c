#include "tools/bench/error.h"

G_DEFINE_QUARK(cln_bench_error, cln_bench_error)
