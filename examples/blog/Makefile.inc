# The blog. It uses nothing from src/: only the generated client, as any application would.

noinst_PROGRAMS += examples/blog/blog
examples_blog_blog_SOURCES = \
	examples/blog/main.c \
	examples/blog/demo.c examples/blog/demo.h \
	examples/blog/forms.c examples/blog/forms.h \
	examples/blog/guard.c examples/blog/guard.h \
	examples/blog/http.c examples/blog/http.h \
	examples/blog/markdown.c examples/blog/markdown.h \
	examples/blog/model.c examples/blog/model.h \
	examples/blog/pages.c examples/blog/pages.h \
	examples/blog/panel.c examples/blog/panel.h \
	examples/blog/record.c examples/blog/record.h \
	examples/blog/request.c examples/blog/request.h \
	examples/blog/site.c examples/blog/site.h \
	examples/blog/store.c examples/blog/store.h \
	examples/blog/template.c examples/blog/template.h \
	examples/blog/text.c examples/blog/text.h \
	examples/blog/timeuuid.c examples/blog/timeuuid.h \
	examples/blog/wire.c examples/blog/wire.h
nodist_examples_blog_blog_SOURCES = examples/blog/resources.c
examples_blog_blog_CPPFLAGS = -D_GNU_SOURCE $(CLIENT_CPPFLAGS) $(BLOG_CFLAGS)
examples_blog_blog_LDADD = thrift/libclient.la thrift/libclassic.la thrift/libv19.la $(BLOG_LIBS)

# The templates, styles and demo posts are compiled in, so the program runs from anywhere.
blog_dir = $(top_srcdir)/examples/blog
examples/blog/resources.c: examples/blog/blog.gresource.xml \
		$(wildcard $(blog_dir)/demo/* $(blog_dir)/static/* $(blog_dir)/templates/*)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(GLIB_COMPILE_RESOURCES) --generate-source --sourcedir=$(blog_dir) --target=$@ $<
CLEANFILES += examples/blog/resources.c

EXTRA_DIST += examples/blog/blog.gresource.xml examples/blog/run \
	examples/blog/demo examples/blog/static examples/blog/templates
