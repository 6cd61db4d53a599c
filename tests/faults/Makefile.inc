# Tests of a server whose process, power or disk fails.

check_LTLIBRARIES += tests/faults/disk.la
tests_faults_disk_la_LDFLAGS = -module -avoid-version -rpath /nowhere

PYTHON_TESTS += tests/faults/test_crashes.py tests/faults/test_damage.py tests/faults/test_disks.py
PYTHON_TESTS += tests/faults/test_backup_faults.py tests/faults/test_cql_crashes.py
# As a slow test, it kills the server 200 times.
SLOW_TESTS += tests/faults/test_crashes.py
LONGER_TESTS += tests/faults/test_cql_crashes.py tests/faults/test_damage.py \
	tests/faults/test_disks.py
EXTRA_DIST += tests/faults/cql_history.py tests/support/disk.py tests/support/history.py \
	tests/support/monitor.py
PYTHON_TESTS += tests/faults/test_compact.py tests/faults/test_scrub.py
SLOW_TESTS += tests/faults/test_many_files.py tests/faults/test_system_errors.py
LONGER_TESTS += tests/faults/test_compact.py
EXTRA_DIST += tests/faults/test_many_files.py tests/faults/test_system_errors.py \
	tests/support/systemd.py
EXTRA_DIST += tests/support/command.py tests/support/rocksdb.py
