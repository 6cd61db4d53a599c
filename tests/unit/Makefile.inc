# Tests of one layer each, in C.
