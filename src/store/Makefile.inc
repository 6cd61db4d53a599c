libcolonnade_a_SOURCES += \
	src/store/rehearse.h \
	src/store/scrub.h \
	src/store/snapshot.h \
	src/store/store.c src/store/store.h \
	src/store/subcolumns.h
