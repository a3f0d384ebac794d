/* SPDX-License-Identifier: GPL-2.0 */
/* QEMU's plugin API, and every difference between its versions. */
#ifndef PMU_API_H
#define PMU_API_H

#include <qemu-plugin.h>

#if QEMU_PLUGIN_VERSION < 6
#error "the emulated PMU needs QEMU 11 or later, whose plugins can step over an instruction"
#endif

/* Version 7 gave every callback a data pointer, in place of the plugin's id. */
#if QEMU_PLUGIN_VERSION >= 7
#define CPU_INIT_CALLBACK(name, index) void name(unsigned int index, void *data G_GNUC_UNUSED)
#define TRANSLATE_CALLBACK(name, tb) void name(struct qemu_plugin_tb *tb, void *data G_GNUC_UNUSED)
#define register_cpu_init(id, callback) qemu_plugin_register_vcpu_init_cb(id, callback, NULL)
#define register_translate(id, callback) qemu_plugin_register_vcpu_tb_trans_cb(id, callback, NULL)
#else
#define CPU_INIT_CALLBACK(name, index) \
	void name(qemu_plugin_id_t id G_GNUC_UNUSED, unsigned int index)
#define TRANSLATE_CALLBACK(name, tb) \
	void name(qemu_plugin_id_t id G_GNUC_UNUSED, struct qemu_plugin_tb *tb)
#define register_cpu_init(id, callback) qemu_plugin_register_vcpu_init_cb(id, callback)
#define register_translate(id, callback) qemu_plugin_register_vcpu_tb_trans_cb(id, callback)
#endif

#endif /* PMU_API_H */
