PYTHON_TESTS += tests/structure/test_structure.py
