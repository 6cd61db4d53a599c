# The IDL files, and the code generated from them.
