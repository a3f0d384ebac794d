# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# The part of tests/vm/run that gives an arm64 guest the uncore PMUs of uncore.dts.

# The module, and the option of drivers/perf/Makefile that builds it.
declare -A UNCORE_DRIVERS=(
	[arm-cci]=ARM_CCI_PMU
	[arm-ccn]=ARM_CCN
	[arm_cspmu_module]=ARM_CORESIGHT_PMU_ARCH_SYSTEM_PMU
	[arm_smmuv3_pmu]=ARM_SMMU_V3_PMU
	[fsl_imx8_ddr_perf]=FSL_IMX8_DDR_PMU
	[fsl_imx9_ddr_perf]=FSL_IMX9_DDR_PMU
	[marvell_cn10k_ddr_pmu]=MARVELL_CN10K_DDR_PMU
	[marvell_cn10k_tad_pmu]=MARVELL_CN10K_TAD_PMU
	[meson_ddr_pmu_g12]=MESON_DDR_PMU
	[starlink]=STARFIVE_STARLINK_PMU
	[xgene_pmu]=XGENE_PMU
)

# ADDRESS=VALUE for the 32-bit registers by which a driver finds its hardware.
UNCORE_REGISTERS=(
	0x90500e00=0x1f03 # SMMU: four counters of 32 bits
	0x90500e20=0xff   # SMMU: the first eight events
	0x90600e00=0x5f03 # CoreSight: four counters of 32 bits, and a cycle counter
	0x90800100=0x2000 # CCI: four counters
	0x910001e0=0xf    # CCN: the first four regions are in use, by
	0x9100ff00=0x001  #   the management node,
	0x9101ff00=0x002  #   the debug module, which has the counters,
	0x9102ff00=0x008  #   a crosspoint,
	0x9103ff00=0x104  #   and a home node
)

# Builds, unchanged, the drivers that a packaged kernel leaves out.
build_uncore_drivers() {
	local source option options=()

	source=$("$top/tests/vm/source" --drivers "$(cut -d. -f1,2 "$folder/release")")
	echo "Building the uncore drivers, once"
	cp -r "$source/drivers/perf/." .
	for option in "${UNCORE_DRIVERS[@]}"; do
		grep -q "^CONFIG_$option=" "$folder/kdir/.config" || options+=("$option")
	done
	printf 'CONFIG_%s\n' "${options[@]}" | grep -v STARLINK | grep -Fwf - Makefile >Kbuild
	# This one is only ever built in, so it states no licence for a module.
	printf '#include <linux/module.h>\nMODULE_LICENSE("GPL");\n' >licence.c
	printf 'obj-m += starlink.o\nstarlink-y := starfive_starlink_pmu.o licence.o\n' >>Kbuild
	# shellcheck disable=SC2046
	quietly env -u MAKEFLAGS make -j"$(nproc)" -C "$folder/kdir" M="$PWD" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- $(printf 'CONFIG_%s=m ' "${options[@]}") modules
}

add_uncore() {
	local register name

	quietly "${qemu[@]}" -machine "dumpdtb=$work/virt.dtb" -display none -nic none
	dtc -q -O dts "$work/virt.dtb" | cat - "$top/tests/vm/uncore.dts" |
		dtc -q -I dts -O dtb -o "$work/uncore.dtb"
	qemu+=(-dtb "$work/uncore.dtb")
	for register in "${UNCORE_REGISTERS[@]}"; do
		qemu+=(-device "loader,addr=${register%=*},data=${register#*=},data-len=4")
	done

	# In a fixed order, so that each PMU keeps its type.
	mapfile -t drivers < <(printf '%s\n' "${!UNCORE_DRIVERS[@]}" | sort)
	# A tree runs the drivers that it was built with, and no others.
	[ "$kernel" = arm64 ] || return 0
	name=uncore-$(cat "$folder/release")
	cached "$name" build_uncore_drivers
	driver_folder=$cache/$name
}
