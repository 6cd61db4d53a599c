systemdunitdir = $(prefix)/lib/systemd/system
nodist_systemdunit_DATA = packaging/colonnade.service
EXTRA_DIST += packaging/colonnade.service.in
CLEANFILES += packaging/colonnade.service

packaging/colonnade.service: packaging/colonnade.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) packaging && sed 's|[@]bindir@|$(bindir)|g' $< >$@
