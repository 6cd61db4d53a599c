C_TESTS += tests/base/base tests/base/trie
