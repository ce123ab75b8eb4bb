# make install    into $(DESTDIR)$(PREFIX); make uninstall takes the same files away
# make handout    the folder to give to students, as $(HANDOUT)
# make dist       a source tarball, in $(BUILD)

PREFIX ?= /usr/local
HANDOUT ?= $(BUILD)/malloclab-handout
VERSION := $(shell sed -n 's/.*MDRIVER_VERSION "\(.*\)"/\1/p' driver/base/version.h)

release = BUILD=$(call quote,$(BUILD)) DRIVER=$(call quote,$(DRIVER)) VERSION=$(VERSION) \
	PREFIX=$(call quote,$(PREFIX)) DESTDIR=$(call quote,$(DESTDIR)) \
	HANDOUT=$(call quote,$(HANDOUT)) sh release/release.sh $@

.PHONY: install uninstall handout dist
install: all lib
	@$(release)

uninstall handout dist:
	@$(release)
