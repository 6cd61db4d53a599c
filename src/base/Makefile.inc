EXTRA_DIST += src/base/README.md src/base/budget.md

libcolonnade_a_SOURCES += \
	src/base/arena.c src/base/arena.h \
	src/base/budget.c src/base/budget.h \
	src/base/buffer.c src/base/buffer.h \
	src/base/bytes.c src/base/bytes.h \
	src/base/error.c src/base/error.h \
	src/base/escape.c src/base/escape.h \
	src/base/files.c src/base/files.h \
	src/base/json.c src/base/json.h \
	src/base/latch.h \
	src/base/ordered.c src/base/ordered.h \
	src/base/packed.h \
	src/base/properties.c src/base/properties.h \
	src/base/quoting.h \
	src/base/radix-tree.c src/base/radix-tree.h \
	src/base/random.c src/base/random.h \
	src/base/rcu.c src/base/rcu.h \
	src/base/status-line.c src/base/status-line.h \
	src/base/text-table.c src/base/text-table.h \
	src/base/throttled-log.c src/base/throttled-log.h \
	src/base/time.c src/base/time.h \
	src/base/trie.c src/base/trie.h
