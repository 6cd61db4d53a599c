# Samples of each released data format, which every later version has to open, and the upgrade.

PYTHON_TESTS += tests/formats/test_cql_formats.py tests/formats/test_formats.py \
	tests/formats/test_large_formats.py tests/formats/test_upgrade.py \
	tests/formats/test_backup_formats.py
SLOW_TESTS += tests/formats/test_upgrade_kills.py
EXTRA_DIST += tests/formats/make.py tests/formats/make_cql.py tests/formats/make_large.py \
	tests/formats/test_upgrade_kills.py tests/formats/upgrading.py tests/support/dump.py \
	tests/formats/make_backup.py tests/formats/backup-1.tar.xz \
	tests/formats/1-cql-index.tar.xz tests/formats/1-cql-purge.tar.xz \
	tests/formats/1-index.tar.xz tests/formats/1-deferred-delete.tar.xz \
	tests/formats/1-large-killed.tar.xz tests/formats/1-large-log-apart.tar.xz \
	tests/formats/1-large-snapshot.tar.xz \
	tests/formats/2-cql-index.tar.xz tests/formats/2-cql-purge.tar.xz \
	tests/formats/2-index.tar.xz tests/formats/2-deferred-delete.tar.xz \
	tests/formats/2-large-killed.tar.xz tests/formats/2-large-log-apart.tar.xz \
	tests/formats/2-large-snapshot.tar.xz
