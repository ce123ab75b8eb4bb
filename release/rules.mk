# make install    into $(DESTDIR)$(PREFIX); make uninstall takes the same files away
# make handout    the folder to give to students, as $(HANDOUT)
#   COURSE=NAME|FILE and TRACES=DIR are mdriver's --course and -t
# make dist       a source tarball, in $(BUILD)
# make manifest   list the files that git tracks in MANIFEST; only listed files are ever shipped

PREFIX ?= /usr/local
HANDOUT ?= $(BUILD)/malloclab-handout
VERSION := $(shell sed -n 's/.*MDRIVER_VERSION "\(.*\)"/\1/p' driver/base/version.h)

release = BUILD=$(call quote,$(BUILD)) DRIVER=$(call quote,$(DRIVER)) VERSION=$(VERSION) \
	PREFIX=$(call quote,$(PREFIX)) DESTDIR=$(call quote,$(DESTDIR)) \
	sh release/release.sh $(subst -,_,$@)

.PHONY: install uninstall handout dist manifest clean-releases
install: all lib $(RECORDER)
	@$(release)

clean: clean-releases

# An installation has its driver already.
HANDOUT_DRIVER := $(if $(wildcard .receipt),$(wildcard ../../bin/mdriver))
handout: $(if $(HANDOUT_DRIVER),,$(DRIVER))
	@$(call quote,$(or $(HANDOUT_DRIVER),$(dir $(DRIVER))$(notdir $(DRIVER)))) handout --out $(call quote,$(HANDOUT)) \
		$(if $(COURSE),--course $(call quote,$(COURSE))) $(if $(TRACES),-t $(call quote,$(TRACES)))

uninstall dist manifest clean-releases:
	@$(release)
