#!/bin/sh
# The embedded store's tests in which threads meet: several writers, or one beside maintenance and
# the scrub. It skips the long histories of a single client, which add little under ThreadSanitizer.
exec "$G_TEST_BUILDDIR/tests/store/embedded/store" \
    -s /store/medium -s /store/wide -s /store/faults -s /store/grace -s /store/space \
    -s /store/beyond-memory
