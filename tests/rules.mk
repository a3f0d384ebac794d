# SPDX-License-Identifier: GPL-2.0
# The part of the top Makefile that builds and runs tests.

# To build for the arm64 guest, against the libraries of its root.
ifdef SYSROOT
TRIPLET := $(shell $(CC) -dumpmachine)
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLET)/pkgconfig \
	pkg-config
override CC += --sysroot=$(SYSROOT) -isystem $(SYSROOT)/usr/include \
	-isystem $(SYSROOT)/usr/include/$(TRIPLET)
endif

# A kernel source tree, for the kselftest harness and checkpatch.
KSRC ?= $(eval KSRC := $(shell tests/vm/source))$(KSRC)
TEST_CFLAGS = $(USER_CFLAGS) -isystem $(KSRC)/tools/testing/selftests -Wno-missing-prototypes
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
BLACK := black --quiet --line-length 100 --skip-string-normalization --skip-magic-trailing-comma
JOBS := -j$(shell nproc)

KERNEL_TESTS := $(patsubst tests/kernel/%.c,$(O)/%,$(wildcard tests/kernel/*.c))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(O)/%,$(wildcard tests/unit/*.c))
C_FILES := $(wildcard user/*.c user/*/*.[ch] tests/*/*.[ch])
PLUGIN_FILES := $(wildcard tests/vm/pmu/*.[ch])
MODULE_FILES := $(wildcard module/*.[ch] module/*/*.[ch])
SCRIPTS := .ci/run user/completion.bash $(wildcard tests/*.sh) \
	$(filter-out %.config %.dts tests/vm/pmu,$(wildcard tests/vm/*))

.PHONY: guest-programs host-programs test-programs run test test-all bench lint format
.PHONY: kselftest export deb

# The event data of the perf that is installed here, unless EVENTS names other.
EVENTS ?= $(eval EVENTS := $(shell tests/vm/source --perf)/tools/perf/pmu-events/arch)$(EVENTS)
$(O)/pmu-events:
	@mkdir -p $(@D)
	test -d '$(EVENTS)' && ln -sfn '$(EVENTS)' $@

$(O)/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(KERNEL_TESTS): $(O)/%: $(O)/tests/kernel/%.o $(O)/libperfattr.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

$(UNIT_TESTS): $(O)/%: $(O)/tests/unit/%.o $(O)/tests/lib/synthetic.o $(O)/libperfattr.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

$(O)/fuzz: $(O)/tests/fuzz/fuzz.o $(O)/tests/lib/synthetic.o $(O)/libperfattr.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(USER_LIBS)

$(O)/synthesise: $(O)/tests/bench/synthesise.o $(O)/tests/lib/synthetic.o $(O)/libperfattr.a
	$(CC) $(CFLAGS) -o $@ $^ $(USER_LIBS)

$(O)/caller $(O)/loops $(O)/stopwatch: $(O)/%: tests/progs/%.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE $(WARNINGS) $(CFLAGS) -static -o $@ $<

$(O)/self_count: tests/progs/self_count.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE $(WARNINGS) $(CFLAGS) -fPIE -pie -o $@ $<

# tests/vm/qemu puts the header there, and then asks for this. QEMU itself provides glib.
PLUGIN_CFLAGS = -std=gnu11 $(WARNINGS) -isystem build/qemu \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0))
$(O)/qemu/pmu.so: $(PLUGIN_FILES)
	@mkdir -p $(@D)
	$(CC) $(PLUGIN_CFLAGS) $(CFLAGS) -shared -fPIC -fvisibility=hidden -o $@ $(filter %.c,$^)

guest-programs: $(O)/perfattr $(O)/pmu-events $(O)/caller $(O)/loops $(O)/self_count $(KERNEL_TESTS)
host-programs: $(O)/perfattr $(O)/pmu-events $(UNIT_TESTS)

test-programs:
	tests/vm/packages build guest test
	$(MAKE) -s $(JOBS) guest-programs
	$(MAKE) -s $(JOBS) O=build/checked CFLAGS='$(SANITIZE)' host-programs
	$(MAKE) -s $(JOBS) O=build/fuzzing CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
		build/fuzzing/fuzz

SPECS := specs
run:
	@tests/vm/packages build guest
	@tests/vm/qemu >/dev/null || { simulated=--simulated; \
		echo 'No QEMU that can run the real PMU drivers: going on with the simulated PMU.'; }; \
		set -x; tests/vm/run $$simulated -- perfattr run --strict $(SPECS)

test: test-programs
	tests/run $(TEST_OPTIONS)

test-all: test-programs
	tests/vm/packages deb arm64 latest debug
	tests/run --all $(TEST_OPTIONS)

bench:
	tests/vm/packages build guest test
	$(MAKE) -s $(JOBS) guest-programs $(O)/synthesise $(O)/stopwatch
	python3 -B tests/bench/bench.py

kselftest:
	$(MAKE) -C tests KSRC=$(KSRC) KDIR=$(abspath $(KDIR)) OUTPUT=$(abspath $(O))/selftest \
		INSTALL_PATH=$(abspath $(O))/kselftest/perfattr tree

EXPORTED = $(KSRC)/tools/testing/selftests/perfattr
export:
	@test -f $(KSRC)/Kbuild || { echo 'Name a kernel tree: make export KSRC=DIR' >&2; exit 2; }
	mkdir -p $(EXPORTED)/src
	cp tests/Makefile tests/config tests/settings tests/*.sh $(EXPORTED)
	cp -r Makefile Kbuild module user specs tests $(EXPORTED)/src

# From a copy, so that the packages and all that makes them stay under build/.
deb:
	tests/vm/packages build guest deb
	$(RM) -r $(O)/deb && mkdir -p $(O)/deb/perfattr
	cp -a $(filter-out build tests,$(wildcard *)) $(O)/deb/perfattr
	cd $(O)/deb/perfattr && EVENTS='$(abspath $(EVENTS))' dpkg-buildpackage -b --no-sign

help::
	@echo 'make run              check specs/ in a guest, installing what is missing'
	@echo 'make test             the tests, on the host and in guests'
	@echo 'make test-all         the same on every kernel, with the long runs'
	@echo 'make bench            costs and speeds, beside those of other tools'
	@echo 'make lint             formatters and static analysers; make format mends the first'
	@echo 'make deb              Debian packages, in build/deb'
	@echo 'make kselftest        a kselftest tree, in build/kselftest'
	@echo 'make export KSRC=DIR  copy the collection into that kernel tree'

format:
	clang-format -i $(C_FILES) $(PLUGIN_FILES) $(MODULE_FILES)
	$(BLACK) tests tests/run

# tidy FILES, FLAGS
tidy = printf '%s\n' $(filter %.c,$(1)) | xargs -P$$(nproc) -I{} clang-tidy --quiet {} -- $(2) 2>&1 | \
	{ ! grep -v '^[0-9]* warnings\? generated'; }

lint:
	tests/vm/packages build guest lint
	clang-format --dry-run -Werror $(C_FILES) $(PLUGIN_FILES) $(MODULE_FILES)
	shellcheck -x $(SCRIPTS)
	$(BLACK) --check --diff tests tests/run
	pyflakes3 tests tests/run
	$(MAKE) -s $(JOBS) O=build/lint CFLAGS='-O2 -Werror' guest-programs host-programs \
		build/lint/synthesise build/lint/stopwatch
	tests/vm/qemu >/dev/null
	$(MAKE) -s O=build/lint CFLAGS='-O2 -Werror' build/lint/qemu/pmu.so
	$(call tidy,$(PLUGIN_FILES),$(PLUGIN_CFLAGS))
	$(KSRC)/scripts/checkpatch.pl --no-tree --terse --no-summary --file $(MODULE_FILES)
	tests/vm/modules --lint "$$(tests/vm/kernel 6.12)/kdir"
	$(call tidy,$(C_FILES),$(TEST_CFLAGS))
