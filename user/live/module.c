// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libkmod.h>
#include <sys/utsname.h>

#include "live/module.h"
#include "live/mount.h"
#include "util/error.h"
#include "util/path.h"
#include "util/text.h"

#define MODULE_NAME "perfattr"
/* Marks the module as loaded by perfattr, so that the last perfattr process unloads it. */
#define TRANSIENT_OPTION "transient=1"
#define PARAMETERS "/sys/module/" MODULE_NAME "/parameters/"
#define SYSFS_FILE_MAX 4096

/* Another perfattr may be loading or unloading the module at this moment. */
#define OPEN_TRIES 100
#define RETRY_US 50000

static void unref_context(struct kmod_ctx **context)
{
	kmod_unref(*context);
}

static void unref_module(struct kmod_module **module)
{
	kmod_module_unref(*module);
}

static struct kmod_ctx *new_context(void)
{
	struct kmod_ctx *context = must(kmod_new(NULL, NULL));

	kmod_set_log_priority(context, 0);
	return context;
}

static bool locked_down(void)
{
	char *state __free = text_read_file("/sys/kernel/security/lockdown", SYSFS_FILE_MAX, NULL);

	return state && !strstr(state, "[none]");
}

static int fail_permission(void)
{
	if (geteuid())
		return fail("no permission to capture calls: that needs root; use sudo");
	if (locked_down())
		return fail(
			"the kernel is locked down (as under Secure Boot), which forbids unsigned "
			"modules and, in confidentiality mode, kprobes; sign " MODULE_NAME
			".ko with an enrolled key, or boot without lockdown");
	return fail("no permission to capture calls: that needs CAP_SYS_ADMIN, and CAP_SYS_MODULE "
		    "with kernel.modules_disabled=0 to load the module; run as root, outside any "
		    "container or user namespace");
}

static int fail_load(int error, const char *release)
{
	switch (error) {
	case EPERM:
	case EACCES:
		return fail_permission();
	case ENOEXEC:
	case EINVAL:
		return fail(MODULE_NAME ".ko is damaged, or was built for another kernel than %s; "
					"build it again against this kernel's headers",
			    release);
	case EKEYREJECTED:
	case ENOKEY:
		return fail("the kernel takes only signed modules (as under Secure Boot); "
			    "sign " MODULE_NAME ".ko with an enrolled key, see mokutil(1)");
	default:
		return fail("cannot load " MODULE_NAME ".ko: %s; it needs a kernel with kprobes, "
			    "perf events and debugfs, and dmesg may say more",
			    strerror(error));
	}
}

/* Prefers the module in the build tree to the installed one. */
static int load(void)
{
	struct kmod_ctx *context __cleanup(unref_context) = new_context();
	struct kmod_module *module __cleanup(unref_module) = NULL;
	char *name __free = NULL, *built __free = NULL;
	struct utsname system;
	int error;

	uname(&system);
	name = xasprintf("modules/%s/" MODULE_NAME ".ko", system.release);
	built = path_beside_program(name);
	if (kmod_module_new_from_path(context, built, &module) &&
	    (kmod_module_new_from_name(context, MODULE_NAME, &module) ||
	     !kmod_module_get_path(module)))
		return fail("there is no " MODULE_NAME ".ko for kernel %s; install this kernel's "
			    "headers, then perfattr-dkms, or run 'make' in perfattr's source",
			    system.release);

	error = -kmod_module_probe_insert_module(module, 0, TRANSIENT_OPTION, NULL, NULL, NULL);
	if (error && error != EEXIST && error != EBUSY)
		return fail_load(error, system.release);
	return 0;
}

/* The module cannot find out by itself which types the kprobe and uprobe PMUs got at boot. */
static void pass_pmu_type(const char *pmu)
{
	char *from __free = xasprintf("/sys/bus/event_source/devices/%s/type", pmu);
	char *to __free = xasprintf(PARAMETERS "%s_type", pmu);
	char *type __free = text_read_file(from, SYSFS_FILE_MAX, NULL);

	if (type)
		text_write_file(to, type);
}

static int fail_open(const char *path)
{
	if (errno == EPERM || errno == EACCES)
		return fail_permission();
	if (errno == EBUSY)
		return fail("the module has as many readers as it allows; end another perfattr, or "
			    "raise the module's max_readers parameter");
	if (errno == EOPNOTSUPP)
		return fail(
			"this kernel does not let the module place its kprobes; dmesg says why");
	return fail("cannot open %s in debugfs: %m", path);
}

int module_open(const char *file)
{
	const int debugfs __close = mount_open("debugfs");
	char *path __free = xasprintf(MODULE_NAME "/%s", file);

	if (debugfs < 0 && (errno == EPERM || errno == EACCES))
		return fail_permission();
	if (debugfs < 0)
		return fail("cannot reach debugfs: %m; boot a kernel that has CONFIG_DEBUG_FS, "
			    "without debugfs=off");

	for (int tries = 0;; tries++) {
		int fd;

		pass_pmu_type("kprobe");
		pass_pmu_type("uprobe");
		fd = openat(debugfs, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		if (fd >= 0)
			return fd;
		if ((errno != ENOENT && errno != ENXIO && errno != EIO) || tries == OPEN_TRIES)
			return fail_open(path);
		if (tries)
			usleep(RETRY_US);
		if (load())
			return -1;
	}
}

int module_check_abi(const struct perfattr_hello *hello)
{
	if (hello->abi_version == PERFATTR_ABI_VERSION)
		return 0;
	return fail(
		"the loaded module has ABI %u, and this perfattr needs %u; run 'rmmod perfattr'",
		hello->abi_version, PERFATTR_ABI_VERSION);
}

void module_release(void)
{
	struct kmod_ctx *context __cleanup(unref_context) = NULL;
	struct kmod_module *module __cleanup(unref_module) = NULL;
	FILE *transient __fclose = fopen(PARAMETERS "transient", "re");

	if (!transient || fgetc(transient) != 'Y')
		return;
	context = new_context();
	if (!kmod_module_new_from_name(context, MODULE_NAME, &module))
		kmod_module_remove_module(module, 0);
}
