C_TESTS += tests/config/config
tests_config_config_SOURCES = \
	tests/config/check.c \
	tests/config/cluster.c \
	tests/config/columns.c \
	tests/config/file.c \
	tests/config/fixture.c tests/config/fixture.h \
	tests/config/memory-cap.c \
	tests/config/names.c \
	tests/config/schema.c \
	tests/config/settings.c \
	tests/config/users.c
