# One non-recursive build. Each directory lists its own files in a Makefile.inc.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -DG_LOG_DOMAIN='"colonnade"' \
	-I$(top_srcdir)/src -I$(top_srcdir)/comparators $(GLIB_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread $(WARN_CFLAGS)

ARFLAGS = cr

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
check_LIBRARIES =
check_LTLIBRARIES =
check_PROGRAMS =
check_DATA =
BUILT_SOURCES =
CLEANFILES =
CLEAN_DIRS =
TESTS =
EXTRA_DIST = NEWS README README.md docs autogen.sh quickstart storage-conf.xml

include comparators/Makefile.inc
include thrift/Makefile.inc
include src/Makefile.inc
include examples/clients/Makefile.inc
include examples/blog/Makefile.inc
include examples/sensors/Makefile.inc
include examples/cluster/Makefile.inc
include bench/Makefile.inc
include packaging/Makefile.inc
include tests/Makefile.inc

clean-local:
	rm -rf $(CLEAN_DIRS)

# For linters: flags that compile any C file of the project, one to a line.
print-cflags:
	@printf '%s\n' $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(BLOG_CFLAGS) $(AM_CFLAGS)
.PHONY: print-cflags
