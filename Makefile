# SPDX-License-Identifier: GPL-2.0
# Builds and installs the product. It needs nothing under tests/, which adds its own targets.

VERSION := 0.1.0
PREFIX ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build
PKG_CONFIG ?= pkg-config
O := build

LIBRARIES := inih json-c libkmod libxxhash

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes
USER_CFLAGS = -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -Iuser -I. -DPERFATTR_VERSION='"$(VERSION)"' \
	$(LIBRARY_CFLAGS)
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))$(LIBRARY_CFLAGS)
USER_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm

COMMAND_OBJECTS := $(patsubst %.c,$(O)/%.o,user/main.c $(wildcard user/cmd/*.c))
LIBRARY_OBJECTS := $(filter-out $(COMMAND_OBJECTS),$(patsubst %.c,$(O)/%.o,$(wildcard user/*/*.c)))

.PHONY: all modules no-modules check-libraries install install-events install-modules clean help

all: $(O)/perfattr $(if $(wildcard $(KDIR)/Makefile),modules,no-modules)

# The command

check-libraries:
	@$(PKG_CONFIG) --print-errors --short-errors --exists $(LIBRARIES) || { \
		echo 'perfattr needs pkg-config, and the development files of: $(LIBRARIES)' >&2; exit 1; }

$(O)/perfattr: $(COMMAND_OBJECTS) $(O)/libperfattr.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

$(O)/libperfattr.a: $(LIBRARY_OBJECTS)
	$(RM) $@ && $(AR) rcs $@ $^

$(O)/user/%.o: user/%.c | check-libraries
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The modules

# Kbuild has its own meanings for O and CC. ARCH, CROSS_COMPILE and LLVM reach it in the environment.
MAKEOVERRIDES :=
RELEASE = $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h)
MODULE_DIR = $(abspath $(O))/modules/$(RELEASE)
KBUILD = $(MAKE) -C $(KDIR) M=$(MODULE_DIR)
# A module needs the compiler and the linker that built its kernel.
kernel_has = $(shell grep -sx CONFIG_$(1)=y $(KDIR)/.config)
KERNEL_TOOLS = $(if $(LLVM),,$(if $(call kernel_has,CC_IS_CLANG),CC=clang) \
	$(if $(call kernel_has,LD_IS_LLD),LD=ld.lld))
build_modules = $(KBUILD) $(KERNEL_TOOLS) $(KBUILD_ARGUMENTS) modules

# From a copy: before 6.13, an external module has no output folder apart from its source.
modules:
	@test -f $(KDIR)/include/generated/utsrelease.h || { \
		echo '$(KDIR) holds no kernel headers; install them, or set KDIR' >&2; exit 1; }
	mkdir -p $(MODULE_DIR) && cp -a Kbuild module $(MODULE_DIR)
	+$(build_modules) CONFIG_PERFATTR_SIMPMU=m || { $(RM) $(MODULE_DIR)/*.ko && $(build_modules) && \
		echo 'The simulated PMU did not build for this kernel; the capture module did.' >&2; }

no-modules:
	@echo "No kernel headers in $(KDIR), so no modules: install the headers, or set KDIR."

# Installing

DATA_DIR = $(DESTDIR)$(PREFIX)/share
install: $(O)/perfattr
	install -D $< $(DESTDIR)$(PREFIX)/bin/perfattr
	install -D -m644 -t $(DATA_DIR)/perfattr/specs specs/*-*
	install -D -m644 -t $(DATA_DIR)/perfattr/specs/conformance specs/conformance/*
	install -D -m644 -t $(DATA_DIR)/man/man1 docs/perfattr.1
	install -D -m644 -t $(DATA_DIR)/man/man5 docs/perfattr-spec.5
	install -D -m644 user/completion.bash $(DATA_DIR)/bash-completion/completions/perfattr

install-events:
	@test -d '$(EVENTS)' || { \
		echo "Name the event data of your perf: EVENTS=LINUX/tools/perf/pmu-events/arch" >&2; exit 1; }
	mkdir -p $(DATA_DIR)/perfattr/pmu-events
	tar -c -C $(EVENTS)/ --exclude=test --exclude=README . | \
		tar -x -C $(DATA_DIR)/perfattr/pmu-events --no-same-owner

install-modules: modules
	install -D -m644 -t $(DESTDIR)/lib/modules/$(RELEASE)/updates $(MODULE_DIR)/*.ko
	$(if $(DESTDIR),,depmod $(RELEASE))

clean:
	$(RM) -r $(filter-out $(O)/cache,$(wildcard $(O)/*))

help::
	@echo 'make                  build/perfattr, and the modules for KDIR; O=DIR builds elsewhere'
	@echo 'make install          the tool, its specs and its manual; honours PREFIX and DESTDIR'
	@echo 'make install-events   the event data in EVENTS; with tests/, that of the installed perf'
	@echo 'make install-modules  the modules for KDIR'
	@echo 'make clean            all of build/ but the downloads in build/cache'

-include tests/rules.mk
-include $(wildcard $(O)/*/*/*.d $(O)/user/*.d)
