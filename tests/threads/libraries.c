/* ThreadSanitizer would see these libraries allocate and copy, but not the atomics and futexes that
 * order it. Every access by Colonnade's own code is still checked, but for GLib's macro
 * G_DEFINE_QUARK, in which threads that come first may each store the same number. */

const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libglib-2.0.so\n"
           "called_from_lib:librocksdb.so\n"
           "called_from_lib:libstdc++.so\n"
           "called_from_lib:liblz4.so\n"
           "race_top:^cln_*error_quark$\n";
}
