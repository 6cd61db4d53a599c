# Every test prints TAP. `make check TESTS=tests/server/thrift/test_api.py` runs one.

TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_DRIVER = $(TAP_DRIVER)

TEST_EXTENSIONS = .py .sh
SH_LOG_DRIVER = $(TAP_DRIVER)
PY_LOG_DRIVER = $(TAP_DRIVER)
PY_LOG_COMPILER = $(PYTHON) -B $(top_srcdir)/tests/tap.py

# GLib's slice allocator would hide leaks from the sanitizers.
AM_TESTS_ENVIRONMENT = \
	export G_TEST_SRCDIR='$(abs_top_srcdir)' G_TEST_BUILDDIR='$(abs_top_builddir)' \
	THRIFT='$(THRIFT)' PYTHON='$(PYTHON)' G_SLICE=always-malloc PYTEST_DISABLE_PLUGIN_AUTOLOAD=1;

# Each directory adds to these. `make check` runs the first two. `make check-slow` runs SLOW_TESTS,
# and then LONGER_TESTS again, with TEST_EFFORT asking them for that many times the random rounds.
C_TESTS =
PYTHON_TESTS =
SLOW_TESTS =
LONGER_TESTS =
check_PROGRAMS += $(C_TESTS)
TESTS += $(C_TESTS) $(PYTHON_TESTS)

EXTRA_DIST += $(PYTHON_TESTS) pyproject.toml tests/conftest.py tests/tap.py \
	tests/support/__init__.py tests/support/client.py tests/support/cql.py \
	tests/support/checks.h tests/support/process.py tests/support/logins.py \
	tests/support/limits.py tests/support/tls.py \
	tests/support/random_calls.py tests/support/stand_in.py \
	tests/support/raw.py tests/support/recorded.py tests/support/server.py tests/support/v19.py

# The folders of src/.
include tests/base/Makefile.inc
include tests/model/Makefile.inc
include tests/model/plugins/Makefile.inc
include tests/client/cql/Makefile.inc
include tests/client/thrift/Makefile.inc
include tests/config/Makefile.inc
include tests/store/embedded/Makefile.inc
include tests/store/cluster/Makefile.inc
include tests/store/ring/Makefile.inc
include tests/query/Makefile.inc
include tests/server/Makefile.inc
include tests/server/thrift/Makefile.inc
include tests/server/cql/Makefile.inc
include tests/server/admin/Makefile.inc
include tests/tools/shell/Makefile.inc
include tests/tools/bench/Makefile.inc
include tests/tools/migrate/Makefile.inc
include tests/cli/Makefile.inc

# The suites that cross them.
include tests/compatibility/cql/Makefile.inc
include tests/compatibility/generated/Makefile.inc
include tests/compatibility/pycassa/Makefile.inc
include tests/conformance/Makefile.inc
include tests/examples/Makefile.inc
include tests/examples/blog/Makefile.inc
include tests/faults/Makefile.inc
include tests/formats/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/packaging/Makefile.inc
include tests/structure/Makefile.inc
include tests/threads/Makefile.inc

check_DATA += have-python
have-python:
	@test '$(PYTHON)' != no || { \
	    echo 'The tests need Python 3.10 or later with thrift and pytest (on Debian:'; \
	    echo 'python3-thrift, python3-six and python3-pytest). Install them, then configure again.'; \
	    exit 1; } >&2

check-slow:
	TEST_EFFORT=$${TEST_EFFORT:-10} $(MAKE) $(AM_MAKEFLAGS) check \
	    TESTS='$(SLOW_TESTS) $(LONGER_TESTS)' TEST_SUITE_LOG=slow-suite.log
CLEANFILES += slow-suite.log

.PHONY: have-python check-slow
