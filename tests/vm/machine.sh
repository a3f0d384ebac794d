# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# The part of tests/vm/run that chooses the guest's processor, its PMU and the PMU's drivers.

# What each profile says that it is. The registers of its PMU are in pmu/profile.c.
declare -A identities=(
	[bonnell]='GenuineIntel,family=6,model=28,stepping=10'
	[skylake]='GenuineIntel,family=6,model=94,stepping=3'
	[icelake]='GenuineIntel,family=6,model=126,stepping=5'
	[sapphire]='GenuineIntel,family=6,model=143,stepping=8'
	[hybrid]='GenuineIntel,family=6,model=151,stepping=2'
	[lunar]='GenuineIntel,family=6,model=189,stepping=1'
	[zen]='AuthenticAMD,family=23,model=49,stepping=0'
	[zen4]='AuthenticAMD,family=25,model=17,stepping=1'
	[none]='GenuineIntel,family=6,model=126,stepping=5'
)
SIMULATED_PROFILES='bonnell skylake icelake hybrid zen'
# Each loads only where the kernel has it as a module, and knows the model.
X86_DRIVERS=(rapl intel-cstate intel-uncore)
# The last CPUID leaves that the plugin amends. Some drivers refuse to load under a hypervisor.
BARE_METAL=level=0x23,xlevel=0x80000022,hypervisor=off

# Settles $pmu, sets $hardware to emulated, simulated, none or arm, and names the $machine for tests.
choose_hardware() {
	if [ "$arch" = aarch64 ]; then
		[[ $pmu =~ ^(|none|uncore)$ ]] || die "on arm64 the only PMU profile is uncore"
		! $simulated || die "the simulated PMU is for x86-64 only"
		hardware=arm machine=arm64
		[ "$pmu" != uncore ] || machine=uncore
		return
	fi

	: "${pmu:=icelake}"
	[ "$pmu" != uncore ] || die "the uncore profile is for an arm64 kernel"
	[ -n "${identities[$pmu]:-}" ] || die "no PMU profile '$pmu'; see --help"
	[[ ! $pmu =~ ^(hybrid|lunar)$ ]] || [ "$cpus" -gt 1 ] || die "the $pmu profile needs two CPUs"
	machine=$pmu
	if [ "$pmu" = none ]; then
		hardware=none
	elif $simulated; then
		[[ " $SIMULATED_PROFILES " = *" $pmu "* ]] ||
			die "the simulated PMU has only these profiles: $SIMULATED_PROFILES"
		hardware=simulated machine=simulated-$pmu
	else
		hardware=emulated
	fi
}

# /dev/kvm can be there and not work, so a kernel has to boot under it, as far as its missing root.
kvm_works() {
	[ -w /dev/kvm ] || return 1
	if [ ! -e "$cache/kvm" ]; then
		timeout 5 qemu-system-x86_64 -accel kvm -nodefaults -display none -no-reboot -m 256 \
			-serial stdio -kernel "$folder/image" -append 'console=ttyS0 quiet panic=-1' \
			</dev/null >"$work/kvm" 2>&1 || true
		mv "$work/kvm" "$cache/kvm"
	fi
	grep -q 'Unable to mount root' "$cache/kvm"
}

# emulate THREADS: "multi" runs the CPUs in parallel.
emulate() {
	if $icount; then
		qemu+=(-accel tcg -icount 'shift=0,sleep=off')
	else
		qemu+=(-accel "tcg,thread=$1")
	fi
}

use_emulated_pmu() {
	local prepared

	prepared=$("$top/tests/vm/qemu") ||
		die "the real x86 drivers need QEMU 11 or later, with plugins; --simulated does without"
	qemu[0]=$prepared/qemu-system-x86_64
	qemu+=(-cpu "qemu64,vendor=${identities[$pmu]},$BARE_METAL"
		-plugin "${prepared//,/,,}/pmu.so,profile=$pmu")
	emulate multi
	drivers=("${X86_DRIVERS[@]}")
}

use_no_x86_pmu() {
	qemu+=(-cpu "qemu64,pmu=off,vendor=${identities[$pmu]}")
	if ! $icount && kvm_works; then
		qemu+=(-accel kvm)
	else
		# In parallel, an older QEMU's guest dies as soon as its kernel patches its own code.
		emulate single
	fi
}

use_arm() {
	console=ttyAMA0
	qemu+=(-machine virt -cpu neoverse-n1)
	emulate multi
	[ "$pmu" != uncore ] || add_uncore
}

# Sets $qemu to the start of a command line, $console, and the $drivers to load. Those may also be
# in $driver_folder.
choose_machine() {
	local layout=

	# Without ACPI, a kernel finds only one CPU in each socket.
	[ "$kernel" != debug ] || layout=,sockets=$cpus
	qemu=("qemu-system-$arch" -m 2048 -smp "$cpus$layout")
	console=ttyS0 drivers=() driver_folder=''
	case $hardware in
	emulated) use_emulated_pmu ;;
	simulated | none) use_no_x86_pmu ;;
	arm) use_arm ;;
	esac
}
