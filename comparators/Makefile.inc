# The plug-in header, the built-in comparators, the loader and the example plug-in.

pkginclude_HEADERS = comparators/colonnade/comparator.h
pkgconfig_DATA = comparators/colonnade-comparator.pc

comparatordir = $(pkglibdir)/comparators

noinst_LIBRARIES += libcomparators.a
libcomparators_a_SOURCES = \
	comparators/builtin.c comparators/builtin.h \
	comparators/loader.c comparators/loader.h \
	comparators/numbers.c comparators/numbers.h

# A plug-in is a plain shared object: linked without libtool, as a user would link theirs.
PLUGIN_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@

comparator_PROGRAMS = comparators/CaseInsensitiveType.so
comparators_CaseInsensitiveType_so_SOURCES = comparators/case-insensitive.c
comparators_CaseInsensitiveType_so_CFLAGS = $(AM_CFLAGS) -fPIC
comparators_CaseInsensitiveType_so_LINK = $(PLUGIN_LINK)
comparators_CaseInsensitiveType_so_LDADD = $(GLIB_LIBS)
