# SPDX-License-Identifier: GPL-2.0
# The kselftest collection. In a kernel tree the project is in src/; in its own checkout it is one
# folder up, and KSRC names a kernel source. "make export" and "make kselftest" there set this up.

PROJECT := $(abspath $(if $(wildcard src/Makefile),src,..))
KSRC ?= $(abspath ../../../..)
KDIR ?= $(firstword $(dir $(wildcard $(KBUILD_OUTPUT)/Module.symvers $(KSRC)/Module.symvers)) \
	/lib/modules/$(shell uname -r)/build)

TEST_GEN_PROGS := abi_test holders_test identity_test scope_test stress_test
TEST_PROGS := own_specs.sh perf_specs.sh conformance.sh
TEST_GEN_FILES := perfattr modules specs pmu-events
TEST_FILES := suite.sh

include $(KSRC)/tools/testing/selftests/lib.mk

PROGRAMS := $(TEST_GEN_PROGS) $(OUTPUT)/perfattr
EXTRA_CLEAN := $(OUTPUT)/objects

.PHONY: FORCE tree

$(PROGRAMS) &: FORCE
	env -u MAKEFLAGS -u CFLAGS $(MAKE) -s -C $(PROJECT) -j$$(nproc) CC='$(CC)' KSRC=$(KSRC) \
		O=$(abspath $(OUTPUT))/objects $(addprefix $(abspath $(OUTPUT))/objects/,$(notdir $(PROGRAMS)))
	cp -u $(addprefix $(OUTPUT)/objects/,$(notdir $(PROGRAMS))) $(OUTPUT)

# Without kernel headers it stays empty, and the tests look for an installed module.
$(OUTPUT)/modules: FORCE
	mkdir -p $@
	$(if $(wildcard $(KDIR)/Makefile),$(PROJECT)/tests/vm/modules $(KDIR) && \
		cd $(PROJECT)/build/modules && cp --parents */perfattr.ko $(abspath $@))

$(OUTPUT)/specs: FORCE
	cp -rT $(PROJECT)/specs $@

# The data of the checkout's perf; in a kernel tree, that of the tree's own.
$(OUTPUT)/pmu-events:
	cp -rL $(firstword $(wildcard $(PROJECT)/build/pmu-events) $(KSRC)/tools/perf/pmu-events/arch) $@

# An installed kselftest tree that has only this collection.
tree: install
	cp -r $(selfdir)/kselftest $(selfdir)/run_kselftest.sh $(INSTALL_PATH)/..
	$(MAKE) -s --no-print-directory COLLECTION=perfattr emit_tests >$(INSTALL_PATH)/../kselftest-list.txt
