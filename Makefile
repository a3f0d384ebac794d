# SPDX-License-Identifier: GPL-2.0

VERSION := 0.1.0
PREFIX ?= /usr/local
LIBRARIES := inih json-c libkmod

CFLAGS ?= -O2 -g
USER_CFLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wshadow -Wmissing-prototypes -Iuser -I. \
	-DPERFATTR_VERSION='"$(VERSION)"' $(shell pkg-config --cflags $(LIBRARIES))
USER_LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm

USER_SOURCES := $(wildcard user/*.c user/*/*.c)
USER_OBJECTS := $(USER_SOURCES:%.c=build/%.o)

build/perfattr: $(USER_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

build/user/%.o: user/%.c
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(USER_OBJECTS:.o=.d)
