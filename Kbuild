# SPDX-License-Identifier: GPL-2.0

obj-m += perfattr.o
perfattr-y := $(addprefix module/, main.o call.o event.o followed.o hello.o holders.o lifetime.o \
	limits.o probes.o reader.o task.o)

obj-$(CONFIG_X86_64:y=m) += perfattr_simpmu.o
perfattr_simpmu-y := $(addprefix module/simpmu/, main.o counters.o profiles.o sysfs.o validate.o)
