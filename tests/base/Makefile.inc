C_TESTS += tests/base/base
