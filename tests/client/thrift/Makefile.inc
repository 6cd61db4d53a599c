# The Thrift client, and the tables that it shares with the server.

C_TESTS += tests/client/thrift/replies tests/client/thrift/tables
