# Fuzz targets. `make check` replays their cases; tests/fuzz/run links them to libFuzzer instead.

FUZZ_TARGETS = tests/fuzz/answer tests/fuzz/frame tests/fuzz/log-record tests/fuzz/records \
	tests/fuzz/segment tests/fuzz/shell tests/fuzz/sort-key tests/fuzz/statement \
	tests/fuzz/thrift tests/fuzz/thrift-reply tests/fuzz/type-name
C_TESTS += $(FUZZ_TARGETS)

# A library, so that it is left unused where libFuzzer brings its own main.
check_LIBRARIES += tests/fuzz/libreplay.a
tests_fuzz_libreplay_a_SOURCES = tests/fuzz/replay.c tests/fuzz/target.h

# For those that talk to a session.
check_LIBRARIES += tests/fuzz/libhost.a
tests_fuzz_libhost_a_SOURCES = tests/fuzz/cql-client.c tests/fuzz/cql-client.h \
	tests/fuzz/host.c tests/fuzz/host.h tests/store/embedded/files.c
FUZZ_HOST_LIBS = tests/fuzz/libreplay.a tests/fuzz/libhost.a $(LDADD)

tests_fuzz_answer_SOURCES = tests/fuzz/answer.c $(MOCK_DRIVER)
tests_fuzz_answer_LDADD = tests/fuzz/libreplay.a $(LDADD)
tests_fuzz_frame_LDADD = $(FUZZ_HOST_LIBS)
tests_fuzz_log_record_LDADD = tests/fuzz/libreplay.a $(LDADD)
tests_fuzz_records_LDADD = tests/fuzz/libreplay.a $(LDADD)
tests_fuzz_segment_LDADD = tests/fuzz/libreplay.a $(LDADD)
tests_fuzz_shell_LDADD = tests/fuzz/libreplay.a $(LDADD)
tests_fuzz_sort_key_SOURCES = tests/fuzz/sort-key.c $(REFERENCES)
tests_fuzz_sort_key_LDADD = tests/fuzz/libreplay.a $(LDADD)
tests_fuzz_statement_LDADD = $(FUZZ_HOST_LIBS)
tests_fuzz_thrift_LDADD = $(FUZZ_HOST_LIBS)
tests_fuzz_thrift_reply_LDADD = tests/fuzz/libreplay.a $(LDADD)
tests_fuzz_type_name_LDADD = tests/fuzz/libreplay.a $(LDADD)

EXTRA_DIST += $(FUZZ_TARGETS:=.cases) tests/fuzz/run tests/fuzz/seeds.py

fuzzers: $(BUILT_SOURCES) $(check_DATA)
	$(MAKE) $(AM_MAKEFLAGS) LDFLAGS=-fsanitize=fuzzer $(FUZZ_TARGETS)

fuzz-seeds:
	$(PYTHON) -B $(top_srcdir)/tests/fuzz/seeds.py $(TARGET) corpus/$(TARGET)

.PHONY: fuzzers fuzz-seeds
