#include "tools/bench/failure.h"

G_DEFINE_QUARK(cln_bench_error, cln_bench_error)
