# What operators do to a running server.

PYTHON_TESTS += \
	tests/server/admin/test_backup.py \
	tests/server/admin/test_monitoring.py \
	tests/server/admin/test_reload.py \
	tests/server/admin/test_snapshots.py \
	tests/server/admin/test_status.py \
	tests/server/admin/test_undrop.py

SLOW_TESTS += tests/server/admin/test_status_page.py
EXTRA_DIST += tests/server/admin/test_status_page.py tests/support/backup.py \
	tests/support/browser.py
