# SPDX-License-Identifier: GPL-2.0

obj-m += perfattr.o
perfattr-y := $(addprefix module/, main.o call.o event.o id_set.o hello.o holders.o lifetime.o \
	limits.o probes.o reader.o task.o)

# Only with CONFIG_PERFATTR_SIMPMU=m. It uses far more of the perf core than the capture module
# does, and must not keep that from being built.
ifdef CONFIG_X86_64
obj-$(CONFIG_PERFATTR_SIMPMU) += perfattr_simpmu.o
endif
perfattr_simpmu-y := $(addprefix module/simpmu/, main.o counters.o profiles.o sysfs.o validate.o)

# What the kernel has, for compat.h. The last compilation, which tests nothing, must work: so a
# broken compiler or header is an error, and is not taken for a missing feature.
compile_features = $(CC) $(c_flags) -fsyntax-only $<
quiet_cmd_features = GEN     $@
      cmd_features = for name in $$(sed -n 's/^.ifdef TEST_//p' $<); do \
		if $(compile_features) -DTEST_$$name 2>/dev/null; then \
			echo "$(pound)define HAVE_$$name"; \
		fi; \
	done >$@; \
	$(compile_features)

$(obj)/module/features.h: $(src)/module/features.c FORCE
	$(call if_changed_dep,features)

targets += module/features.h
ccflags-y += -I$(obj)/module
$(addprefix $(obj)/,$(perfattr-y) $(perfattr_simpmu-y)): $(obj)/module/features.h
