# SPDX-License-Identifier: GPL-2.0

VERSION := 0.1.0
PREFIX ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build
O := build

LIBRARIES := inih json-c libkmod libxxhash
ifdef SYSROOT
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(shell $(CC) -dumpmachine)/pkgconfig pkg-config
TARGET_FLAGS := --sysroot=$(SYSROOT) -isystem $(SYSROOT)/usr/include \
	-isystem $(SYSROOT)/usr/include/$(shell $(CC) -dumpmachine)
else
PKG_CONFIG := pkg-config
endif

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes
USER_CFLAGS = -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -Iuser -I. $(TARGET_FLAGS) \
	-DPERFATTR_VERSION='"$(VERSION)"' $(shell $(PKG_CONFIG) --cflags $(LIBRARIES))
USER_LIBS = $(TARGET_FLAGS) $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm

USER_SOURCES := $(wildcard user/*.c user/*/*.c)
USER_OBJECTS := $(USER_SOURCES:%.c=$(O)/%.o)

$(O)/perfattr: $(USER_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

$(O)/user/%.o: user/%.c
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

guest-programs: $(O)/perfattr

-include $(USER_OBJECTS:.o=.d)
