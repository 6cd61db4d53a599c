# Types, comparators and partitioners, against plain reference implementations.

REFERENCES = tests/model/references.c tests/model/references.h

C_TESTS += tests/model/comparator-lookup \
	tests/model/comparator-nested \
	tests/model/comparator-order \
	tests/model/elements \
	tests/model/partitioner \
	tests/model/replication \
	tests/model/stored-schema \
	tests/model/text-form
tests_model_comparator_nested_SOURCES = tests/model/comparator-nested.c $(REFERENCES)
tests_model_comparator_order_SOURCES = tests/model/comparator-order.c $(REFERENCES)
tests_model_elements_SOURCES = tests/model/elements.c $(REFERENCES)
EXTRA_DIST += tests/model/stored-schema.catalog
