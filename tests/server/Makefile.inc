# Tests of a running server, through a generated client.
