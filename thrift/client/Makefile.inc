# To connect a generated client: compile with $(CLIENT_CPPFLAGS), include <colonnade/client.h> and
# link thrift/libclient.la beside the API's own library.
CLIENT_CPPFLAGS = -I$(top_srcdir)/thrift/client $(GENERATED_CPPFLAGS)

noinst_LTLIBRARIES += thrift/libclient.la
thrift_libclient_la_SOURCES = \
	thrift/client/client.c \
	thrift/client/transport.c thrift/client/transport.h
thrift_libclient_la_CPPFLAGS = $(AM_CPPFLAGS) $(CLIENT_CPPFLAGS)
thrift_libclient_la_LIBADD = $(THRIFT_LIBS) $(GLIB_LIBS)
pkginclude_HEADERS += thrift/client/colonnade/client.h
