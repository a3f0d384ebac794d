# SPDX-License-Identifier: GPL-2.0

VERSION := 0.1.0
PREFIX ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build
O := build

LIBRARIES := inih json-c libkmod libxxhash
ifdef SYSROOT
TRIPLET := $(shell $(CC) -dumpmachine)
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLET)/pkgconfig \
	pkg-config
TARGET_FLAGS := --sysroot=$(SYSROOT) -isystem $(SYSROOT)/usr/include \
	-isystem $(SYSROOT)/usr/include/$(TRIPLET)
else
PKG_CONFIG := pkg-config
endif

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes
USER_CFLAGS = -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -Iuser -I. $(TARGET_FLAGS) \
	-DPERFATTR_VERSION='"$(VERSION)"' $(LIBRARY_CFLAGS)
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))$(LIBRARY_CFLAGS)
USER_LIBS = $(TARGET_FLAGS) $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm

COMMAND_OBJECTS := $(patsubst %.c,$(O)/%.o,user/main.c $(wildcard user/cmd/*.c))
LIBRARY_OBJECTS := $(filter-out $(COMMAND_OBJECTS),$(patsubst %.c,$(O)/%.o,$(wildcard user/*/*.c)))

.PHONY: all modules no-modules check-libraries install install-events install-modules deb clean help

all: $(O)/perfattr $(if $(wildcard $(KDIR)/Makefile),modules,no-modules)

modules:
	tests/vm/modules $(KDIR)

no-modules:
	@echo "No kernel headers in $(KDIR), so no modules: install the headers, or set KDIR."

check-libraries:
	@$(if $(SYSROOT),,tests/vm/packages --check build)

$(O)/perfattr: $(COMMAND_OBJECTS) $(O)/libperfattr.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

$(O)/libperfattr.a: $(LIBRARY_OBJECTS)
	$(RM) $@ && $(AR) rcs $@ $^

$(O)/user/%.o: user/%.c | check-libraries
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The event data of the perf that is installed here, unless EVENTS names other.
$(O)/pmu-events:
	@mkdir -p $(@D)
	ln -sfn "$(or $(EVENTS),$$(tests/vm/source --perf)/tools/perf/pmu-events/arch)" $@

DATA_DIR = $(DESTDIR)$(PREFIX)/share
install: $(O)/perfattr
	install -D $< $(DESTDIR)$(PREFIX)/bin/perfattr
	install -D -m644 -t $(DATA_DIR)/perfattr/specs specs/*-*
	install -D -m644 -t $(DATA_DIR)/perfattr/specs/conformance specs/conformance/*
	install -D -m644 -t $(DATA_DIR)/man/man1 docs/perfattr.1
	install -D -m644 -t $(DATA_DIR)/man/man5 docs/perfattr-spec.5
	install -D -m644 user/completion.bash $(DATA_DIR)/bash-completion/completions/perfattr

install-events: $(O)/pmu-events
	mkdir -p $(DATA_DIR)/perfattr/pmu-events
	tar -c -C $</ --exclude=test --exclude=README . | \
		tar -x -C $(DATA_DIR)/perfattr/pmu-events --no-same-owner

install-modules: modules
	install -D -m644 -t $(DESTDIR)/lib/modules/$(RELEASE)/updates build/modules/$(RELEASE)/*.ko
	$(if $(DESTDIR),,depmod $(RELEASE))
RELEASE = $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h)

# From a copy, so that the packages and all that makes them stay under build/.
deb:
	tests/vm/packages build guest deb
	$(MAKE) $(O)/pmu-events
	$(RM) -r $(O)/deb && mkdir -p $(O)/deb/perfattr
	cp -a $(filter-out build,$(wildcard *)) $(O)/deb/perfattr
	cd $(O)/deb/perfattr && EVENTS=$$(realpath ../../pmu-events) dpkg-buildpackage -b --no-sign

clean:
	$(RM) -r $(filter-out $(O)/cache,$(wildcard $(O)/*))

help:
	@echo 'make                  build/perfattr, and the modules for KDIR'
	@echo 'make run              check specs/ in a guest, installing what is missing'
	@echo 'make test             the tests, on the host and in guests'
	@echo 'make test-all         the same on every kernel, with the long runs'
	@echo 'make bench            costs and speeds, beside those of other tools'
	@echo 'make lint             formatters and static analysers; make format mends the first'
	@echo 'make install          the tool, its specs and its manual; honours PREFIX and DESTDIR'
	@echo 'make install-events   the event data of the installed perf, or that in EVENTS'
	@echo 'make install-modules  the modules for KDIR'
	@echo 'make deb              Debian packages, in build/deb'
	@echo 'make kselftest        a kselftest tree, in build/kselftest'
	@echo 'make export KSRC=DIR  copy the collection into that kernel tree'
	@echo 'make clean            all of build/ but the downloads in build/cache'

include tests/rules.mk
-include $(wildcard $(O)/*/*/*.d $(O)/user/*.d)
