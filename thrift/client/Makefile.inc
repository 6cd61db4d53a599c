# To connect a generated client: compile with $(CLIENT_CPPFLAGS), include <colonnade/client.h> and
# link thrift/libclient.la before the libraries of both APIs.
CLIENT_CPPFLAGS = -I$(top_srcdir)/thrift/client $(GENERATED_CPPFLAGS)

noinst_LTLIBRARIES += thrift/libclient.la
thrift_libclient_la_SOURCES = \
	thrift/client/client.c \
	thrift/client/credentials.c thrift/client/credentials.h \
	thrift/client/login.c \
	thrift/client/tls.c thrift/client/tls.h \
	thrift/client/transport.c thrift/client/transport.h
thrift_libclient_la_CPPFLAGS = $(AM_CPPFLAGS) $(CLIENT_CPPFLAGS) $(SSL_CFLAGS)
thrift_libclient_la_LIBADD = $(THRIFT_LIBS) $(SSL_LIBS) $(GLIB_LIBS)
pkginclude_HEADERS += thrift/client/colonnade/client.h

# What other programs link: both APIs and the way to connect. The project's own programs link the
# parts, so that they run from the build directory as they are.
lib_LTLIBRARIES = thrift/libcolonnade-client.la
thrift_libcolonnade_client_la_SOURCES =
thrift_libcolonnade_client_la_LIBADD = thrift/libclient.la thrift/libclassic.la thrift/libv19.la
thrift_libcolonnade_client_la_LDFLAGS = -version-info 0:0:0 -no-undefined \
	-export-symbols-regex '^(cln_client|classic|v19)_'
nodist_pkginclude_HEADERS = $(classic_headers) $(v19_headers)
pkgconfig_DATA += thrift/client/colonnade-client.pc
