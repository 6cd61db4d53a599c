# The examples in the README, in the docs and in examples/sensors, against a real server.

PYTHON_TESTS += \
	tests/examples/test_modelling.py \
	tests/examples/test_procedures.py \
	tests/examples/test_readme.py \
	tests/examples/test_sensors.py
