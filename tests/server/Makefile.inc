# Tests of a running server, through a generated client.

PYTHON_TESTS += \
	tests/server/test_api.py \
	tests/server/test_check.py \
	tests/server/test_connections.py \
	tests/server/test_describe.py \
	tests/server/test_durability.py \
	tests/server/test_editing.py \
	tests/server/test_fuzz.py \
	tests/server/test_limits.py \
	tests/server/test_logins.py \
	tests/server/test_modelling.py \
	tests/server/test_monitoring.py \
	tests/server/test_plugin.py \
	tests/server/test_protocol.py \
	tests/server/test_readme.py \
	tests/server/test_reload.py \
	tests/server/test_retyping.py \
	tests/server/test_rights.py \
	tests/server/test_snapshots.py \
	tests/server/test_startup.py \
	tests/server/test_tls.py \
	tests/server/test_v19_counters.py \
	tests/server/test_v19_data.py \
	tests/server/test_v19_describe.py \
	tests/server/test_v19_indexes.py \
	tests/server/test_v19_schema.py \
	tests/server/test_waiting.py

SLOW_TESTS += tests/server/test_durability.py tests/server/test_fuzz.py \
	tests/server/test_v19_counters.py tests/server/test_v19_schema.py

SLOW_TESTS += tests/server/test_memory_cap.py
EXTRA_DIST += tests/server/test_memory_cap.py tests/support/unit.py \
	tests/server/stranded-rows.tar.xz
