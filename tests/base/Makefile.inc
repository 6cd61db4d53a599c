C_TESTS += tests/base/base tests/base/budget tests/base/trie
