# What is installed around the program, and the Debian packages. docs/install.md lists both.

manualdir = $(docdir)/docs
manual_DATA = $(wildcard $(top_srcdir)/docs/*)
doc_DATA = NEWS README.md

systemdunitdir = $(prefix)/lib/systemd/system
nodist_systemdunit_DATA = packaging/colonnade.service

packaging/colonnade.service: packaging/colonnade.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) packaging && sed 's|[@]bindir@|$(bindir)|g' $< >$@

sysusersdir = $(prefix)/lib/sysusers.d
dist_sysusers_DATA = packaging/sysusers/colonnade.conf

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = packaging/bash/colonnade

# The sample, as the service needs it. It is not put in /etc, where it could replace the user's.
nodist_pkgdata_DATA = packaging/storage-conf.xml

packaging/storage-conf.xml: $(top_srcdir)/storage-conf.xml Makefile
	$(AM_V_GEN)$(MKDIR_P) packaging && sed -e 's| docs/| $(manualdir)/|' \
	    -e 's|>data</DataFileDirectory>|>/var/lib/colonnade</DataFileDirectory>|' \
	    -e 's|A relative path starts.*\.|colonnade.service overrides this with its own flag.|' \
	    $< >$@

EXTRA_DIST += packaging/colonnade.service.in packaging/colonnade.pod packaging/man-pages.pl
CLEANFILES += packaging/colonnade.service packaging/storage-conf.xml packaging/man.stamp
CLEAN_DIRS += packaging/man deb

# Only the program knows its commands, and so which pages there are.
packaging/man.stamp: colonnade$(EXEEXT) packaging/man-pages.pl packaging/colonnade.pod \
		$(manual_DATA) Makefile
	$(AM_V_GEN)rm -rf packaging/man && $(MKDIR_P) packaging/man
	$(AM_V_at)$(PERL) $(top_srcdir)/packaging/man-pages.pl ./colonnade$(EXEEXT) $(top_srcdir) \
	    '$(manualdir)' packaging/man && touch $@

if !CROSS_COMPILING
all-local: packaging/man.stamp

install-data-local: packaging/man.stamp
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1' '$(DESTDIR)$(mandir)/man5'
	$(INSTALL_DATA) packaging/man/*.1 '$(DESTDIR)$(mandir)/man1'
	$(INSTALL_DATA) packaging/man/*.5 '$(DESTDIR)$(mandir)/man5'

uninstall-local: packaging/man.stamp
	cd packaging/man && for page in *; do rm -f '$(DESTDIR)$(mandir)'/man$${page##*.}/$$page; done
endif

EXTRA_DIST += debian/changelog debian/control debian/copyright debian/rules debian/source/format \
	debian/colonnade.install debian/colonnade.lintian-overrides \
	debian/colonnade.postinst debian/colonnade.postrm debian/colonnade.prerm \
	debian/libcolonnade-client0.install debian/libcolonnade-client0.lintian-overrides \
	debian/libcolonnade-client-dev.install debian/libcolonnade-client-dev.lintian-overrides \
	debian/not-installed

# From the tarball, so that the packages hold nothing that a release lacks.
deb: dist
	rm -rf deb && $(MKDIR_P) deb && tar -C deb -xf $(distdir).tar.gz
	cd deb/$(distdir) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	@ls $(abs_builddir)/deb/*.deb

.PHONY: deb
