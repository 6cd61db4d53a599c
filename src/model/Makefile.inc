noinst_LIBRARIES += libmodel.a
libmodel_a_SOURCES = \
	src/model/collation.c src/model/collation.h \
	src/model/partitioner.c src/model/partitioner.h \
	src/model/schema.c src/model/schema.h \
	src/model/type.c src/model/type.h
