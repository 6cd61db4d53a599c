# The IDL files, and the code generated from them. No generated file is distributed.
#
# NAME.thrift, with `namespace c_glib Name`, becomes thrift/gen-c/NAME_*.[ch] and the Python
# package thrift/gen-py/NAME. One run of the compiler writes several files, so a stamp stands for
# them, which keeps parallel builds from running it twice.

idldir = $(pkgdatadir)/thrift
dist_idl_DATA = thrift/classic.thrift thrift/v19.thrift
dist_idl_SCRIPTS = thrift/fix-c-glib.pl

thrift_v_gen = $(if $(filter 1,$(V)),,@echo "  THRIFT  " $(@:.stamp=);)

# The files reach their place only once they are fixed.
thrift/gen-c/%.stamp: thrift/%.thrift thrift/fix-c-glib.pl
	$(thrift_v_gen)rm -rf $@.d && $(MKDIR_P) $@.d && touch $@.d/stamp
	$(AM_V_at)$(THRIFT) --gen c_glib -out $@.d $<
	$(AM_V_at)$(PERL) $(top_srcdir)/thrift/fix-c-glib.pl $@.d/*.[ch]
	$(AM_V_at)mv $@.d/*.[ch] $(@D) && mv $@.d/stamp $@ && rmdir $@.d

thrift/gen-py/%.stamp: thrift/%.thrift
	$(thrift_v_gen)rm -rf $(@D)/$* && $(MKDIR_P) $(@D)/$*
	$(AM_V_at)$(THRIFT) --gen py -out $(@D)/$* $< && touch $@

# Generated code is not held to the project's warnings, and neither are its headers.
GENERATED_CPPFLAGS = -isystem thrift/gen-c $(THRIFT_CFLAGS)
GENERATED_CFLAGS = -std=gnu11 -w

# To use the classic API from C: compile with $(CLASSIC_CPPFLAGS), include <classic_cassandra.h>
# and link thrift/libclassic.la.
CLASSIC_CPPFLAGS = $(GENERATED_CPPFLAGS)
classic_headers = thrift/gen-c/classic_cassandra.h thrift/gen-c/classic_classic_types.h
classic_generated = $(classic_headers) \
	thrift/gen-c/classic_cassandra.c thrift/gen-c/classic_classic_types.c
$(classic_generated): thrift/gen-c/classic.stamp ;
BUILT_SOURCES += $(classic_generated)

noinst_LTLIBRARIES += thrift/libclassic.la
nodist_thrift_libclassic_la_SOURCES = $(classic_generated)
thrift_libclassic_la_CPPFLAGS = $(GLIB_CFLAGS) $(THRIFT_CFLAGS)
thrift_libclassic_la_CFLAGS = $(GENERATED_CFLAGS)
thrift_libclassic_la_LIBADD = $(THRIFT_LIBS) $(GLIB_LIBS)

# The 19.x API likewise: $(V19_CPPFLAGS), <v19_cassandra.h> and thrift/libv19.la.
V19_CPPFLAGS = $(GENERATED_CPPFLAGS)
v19_headers = thrift/gen-c/v19_cassandra.h thrift/gen-c/v19_v19_types.h
v19_generated = $(v19_headers) thrift/gen-c/v19_cassandra.c thrift/gen-c/v19_v19_types.c
$(v19_generated): thrift/gen-c/v19.stamp ;
BUILT_SOURCES += $(v19_generated)

noinst_LTLIBRARIES += thrift/libv19.la
nodist_thrift_libv19_la_SOURCES = $(v19_generated)
thrift_libv19_la_CPPFLAGS = $(GLIB_CFLAGS) $(THRIFT_CFLAGS)
thrift_libv19_la_CFLAGS = $(GENERATED_CFLAGS)
thrift_libv19_la_LIBADD = $(THRIFT_LIBS) $(GLIB_LIBS)

check_DATA += thrift/gen-py/classic.stamp thrift/gen-py/v19.stamp

CLEANFILES += thrift/gen-c/*.[ch] thrift/gen-c/*.stamp
CLEAN_DIRS += thrift/gen-c/*.stamp.d thrift/gen-py

include thrift/client/Makefile.inc
