EXTRA_DIST += src/model/README.md

libcolonnade_a_SOURCES += \
	src/model/access.c src/model/access.h \
	src/model/change.c src/model/change.h \
	src/model/composite.c src/model/composite.h \
	src/model/consistency.h \
	src/model/declare.c src/model/declare.h \
	src/model/elements-sort.c \
	src/model/elements.c src/model/elements.h \
	src/model/family.c src/model/family.h \
	src/model/names.c src/model/names.h \
	src/model/partitioner.c src/model/partitioner.h \
	src/model/query.c src/model/query.h \
	src/model/replication.c src/model/replication.h \
	src/model/retype.c src/model/retype.h \
	src/model/scalar.c src/model/scalar.h \
	src/model/schema-diff.c src/model/schema-diff.h \
	src/model/schema-fields.c src/model/schema-fields.h \
	src/model/schema-json.c src/model/schema-json.h \
	src/model/schema.c src/model/schema.h \
	src/model/system.c src/model/system.h \
	src/model/table.c src/model/table.h \
	src/model/text-form.c src/model/text-form.h \
	src/model/type-evolution.c \
	src/model/type-key.c \
	src/model/type-parser.c \
	src/model/type-private.h \
	src/model/type.c src/model/type.h \
	src/model/undrop.c src/model/undrop.h \
	src/model/write.c src/model/write.h
