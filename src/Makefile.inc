# All of src/ but the command line is one library, which the program and the tests link.
# Each folder lists its own files, and may use only the folders that are included before it.

noinst_LIBRARIES += libcolonnade.a
libcolonnade_a_SOURCES =

AM_CPPFLAGS += -Isrc/query/syntax -DCLN_COMPARATOR_DIR='"$(comparatordir)"' $(CLIENT_CPPFLAGS) \
	$(DEPS_CFLAGS) $(ROCKSDB_CFLAGS) $(XXHASH_CFLAGS)
LDADD = libcolonnade.a libcomparators.a thrift/libclient.la thrift/libclassic.la thrift/libv19.la \
	$(DEPS_LIBS) $(ROCKSDB_LIBS) $(GLIB_LIBS) -lm

include src/base/Makefile.inc
include src/model/Makefile.inc
include src/protocol/thrift/Makefile.inc
include src/protocol/native/Makefile.inc
include src/net/Makefile.inc
include src/client/cql/Makefile.inc
include src/client/thrift/Makefile.inc
include src/config/Makefile.inc
include src/store/Makefile.inc
include src/store/embedded/Makefile.inc
include src/store/cluster/Makefile.inc
include src/service/Makefile.inc
include src/query/Makefile.inc
include src/server/thrift/Makefile.inc
include src/server/cql/Makefile.inc
include src/server/admin/Makefile.inc
include src/tools/shell/Makefile.inc
include src/tools/bench/Makefile.inc
include src/tools/migrate/Makefile.inc
include src/cli/Makefile.inc
