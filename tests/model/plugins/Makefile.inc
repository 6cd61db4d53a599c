# Comparator plug-ins for the tests, each with one unusual trait.

check_PROGRAMS += tests/model/plugins/libOld.so
tests_model_plugins_libOld_so_SOURCES = tests/model/plugins/old.c
tests_model_plugins_libOld_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_model_plugins_libOld_so_LINK = $(PLUGIN_LINK)
tests_model_plugins_libOld_so_LDADD =

check_PROGRAMS += tests/model/plugins/WideType.so
tests_model_plugins_WideType_so_SOURCES = tests/model/plugins/wide.c
tests_model_plugins_WideType_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_model_plugins_WideType_so_LINK = $(PLUGIN_LINK)
tests_model_plugins_WideType_so_LDADD =

check_PROGRAMS += tests/model/plugins/FaultyType.so
tests_model_plugins_FaultyType_so_SOURCES = tests/model/plugins/faulty.c
tests_model_plugins_FaultyType_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_model_plugins_FaultyType_so_LINK = $(PLUGIN_LINK)
tests_model_plugins_FaultyType_so_LDADD =

check_PROGRAMS += tests/model/plugins/NoEntryType.so
tests_model_plugins_NoEntryType_so_SOURCES = tests/model/plugins/no-entry.c
tests_model_plugins_NoEntryType_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_model_plugins_NoEntryType_so_LINK = $(PLUGIN_LINK)
tests_model_plugins_NoEntryType_so_LDADD =
