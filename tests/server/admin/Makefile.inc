# What operators do to a running server.

PYTHON_TESTS += \
	tests/server/admin/test_monitoring.py \
	tests/server/admin/test_reload.py \
	tests/server/admin/test_snapshots.py
