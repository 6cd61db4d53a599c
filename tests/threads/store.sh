#!/bin/sh
# The embedded store's tests in which threads meet: several writers, or one beside maintenance and
# the scrub. The long histories of a single client add little under ThreadSanitizer.
exec "$G_TEST_BUILDDIR/tests/store/embedded/store" \
    -p /store/concurrent -p /store/ledger -p /store/late -p /store/scrub -p /store/small \
    -p /store/wide/super
