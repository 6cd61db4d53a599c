# A running server: what holds for all of its ports.

PYTHON_TESTS += \
	tests/server/test_connections.py \
	tests/server/test_durability.py \
	tests/server/test_editing.py \
	tests/server/test_limits.py \
	tests/server/test_logins.py \
	tests/server/test_plugin.py \
	tests/server/test_retyping.py \
	tests/server/test_rights.py \
	tests/server/test_tls.py \
	tests/server/test_waiting.py

LONGER_TESTS += tests/server/test_durability.py
SLOW_TESTS += tests/server/test_memory_cap.py tests/server/test_memory_promise.py
EXTRA_DIST += tests/server/test_memory_cap.py tests/server/test_memory_promise.py \
	tests/support/unit.py \
	tests/server/stranded-rows.tar.xz
