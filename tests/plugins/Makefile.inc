# Comparator plug-ins for the tests, each with one unusual trait.

check_PROGRAMS += tests/plugins/libOld.so
tests_plugins_libOld_so_SOURCES = tests/plugins/old.c
tests_plugins_libOld_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_plugins_libOld_so_LINK = $(PLUGIN_LINK)

check_PROGRAMS += tests/plugins/WideType.so
tests_plugins_WideType_so_SOURCES = tests/plugins/wide.c
tests_plugins_WideType_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_plugins_WideType_so_LINK = $(PLUGIN_LINK)

check_PROGRAMS += tests/plugins/FaultyType.so
tests_plugins_FaultyType_so_SOURCES = tests/plugins/faulty.c
tests_plugins_FaultyType_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_plugins_FaultyType_so_LINK = $(PLUGIN_LINK)

check_PROGRAMS += tests/plugins/NoEntryType.so
tests_plugins_NoEntryType_so_SOURCES = tests/plugins/no-entry.c
tests_plugins_NoEntryType_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_plugins_NoEntryType_so_LINK = $(PLUGIN_LINK)
