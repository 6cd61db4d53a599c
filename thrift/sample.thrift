// Not an API: shapes that the classic one lacks, for the tests of fix-c-glib.pl.

namespace c_glib Sample

enum ConsistencyLevel {
  SOME = 1,
}

struct Batch {
  1: binary name,
  2: map<binary, list<string>> rows,
}
