# The IDL files, and the code generated from them. No generated file is distributed.
#
# NAME.thrift, with `namespace c_glib Name`, becomes thrift/gen-c/NAME_*.[ch] and the Python
# package thrift/gen-py/NAME. One run of the compiler writes several files, so a stamp stands for
# them, which keeps parallel builds from running it twice.

EXTRA_DIST += thrift/classic.thrift thrift/fix-c-glib.pl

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
classic_generated = \
	thrift/gen-c/classic_cassandra.c thrift/gen-c/classic_cassandra.h \
	thrift/gen-c/classic_classic_types.c thrift/gen-c/classic_classic_types.h
$(classic_generated): thrift/gen-c/classic.stamp ;
BUILT_SOURCES += $(classic_generated)

noinst_LTLIBRARIES += thrift/libclassic.la
nodist_thrift_libclassic_la_SOURCES = $(classic_generated)
thrift_libclassic_la_CPPFLAGS = $(GLIB_CFLAGS) $(THRIFT_CFLAGS)
thrift_libclassic_la_CFLAGS = $(GENERATED_CFLAGS)
thrift_libclassic_la_LIBADD = $(THRIFT_LIBS) $(GLIB_LIBS)

check_DATA += thrift/gen-py/classic.stamp

CLEANFILES += thrift/gen-c/*.[ch] thrift/gen-c/*.stamp
CLEAN_DIRS += thrift/gen-c/*.stamp.d thrift/gen-py

# For tests/unit/generated.c.
EXTRA_DIST += thrift/sample.thrift
sample_generated = thrift/gen-c/sample_sample_types.c thrift/gen-c/sample_sample_types.h
$(sample_generated): thrift/gen-c/sample.stamp ;
BUILT_SOURCES += $(sample_generated)

check_LIBRARIES += thrift/libsample.a
nodist_thrift_libsample_a_SOURCES = $(sample_generated)
thrift_libsample_a_CPPFLAGS = $(GLIB_CFLAGS) $(THRIFT_CFLAGS)
thrift_libsample_a_CFLAGS = $(GENERATED_CFLAGS)

include thrift/client/Makefile.inc
