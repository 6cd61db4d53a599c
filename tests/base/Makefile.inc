C_TESTS += tests/base/base tests/base/budget tests/base/radix-tree tests/base/trie
