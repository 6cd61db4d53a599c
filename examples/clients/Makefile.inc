# One program in six languages. Only the C one is built; `run` generates the others' clients.

noinst_PROGRAMS += examples/clients/address-book
examples_clients_address_book_CPPFLAGS = $(AM_CPPFLAGS) $(CLIENT_CPPFLAGS)
examples_clients_address_book_LDADD = thrift/libclient.la thrift/libclassic.la

EXTRA_DIST += examples/clients/run examples/clients/AddressBook.java \
	examples/clients/address-book.php examples/clients/address-book.pl \
	examples/clients/address_book.py examples/clients/address_book.rb
