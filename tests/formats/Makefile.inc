# A sample of each released data format, which every later version has to open.

PYTHON_TESTS += tests/formats/test_cql_formats.py tests/formats/test_formats.py
EXTRA_DIST += tests/formats/make.py tests/formats/make_cql.py tests/support/dump.py \
	tests/formats/1-cql-index.tar.xz tests/formats/1-cql-purge.tar.xz \
	tests/formats/1-index.tar.xz tests/formats/1-deferred-delete.tar.xz
