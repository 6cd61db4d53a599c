libcolonnade_a_SOURCES += \
	src/store/admin.h \
	src/store/methods.h \
	src/store/store.c src/store/store.h \
	src/store/subcolumns.h
EXTRA_DIST += src/store/README.md
