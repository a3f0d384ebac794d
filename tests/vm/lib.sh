# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the scripts that prepare and boot guests have in common.

set -euo pipefail

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=${PERFATTR_CACHE:-$top/build/cache}

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Runs a command, and shows its output only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1 </dev/null) && return
	echo "$output" >&2
	die "this failed: $*"
}

# cached NAME COMMAND...: the first time, runs COMMAND in the empty folder $cache/NAME.
cached() {
	local folder=$cache/$1

	shift
	mkdir -p "$cache"
	(
		flock 9
		[ -e "$folder/.complete" ] && exit
		rm -rf "$folder"
		mkdir -p "$folder"
		cd "$folder"
		"$@" >&2
		touch .complete
	) 9>"$folder.lock"
}

# apt for ARCH with lists of its own and nothing installed: it needs no root, and changes nothing.
private_apt() {
	local arch=$1 tool=$2 state=$cache/apt-$1
	local options=(-o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
		-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state"
		-o Dir::State::status=/dev/null -o Debug::NoLocking=1
		-o APT::Install-Recommends=0 -o "APT::Sandbox::User=$(id -un)")

	shift 2
	command -v apt-get >/dev/null ||
		die "packaged kernels need apt; name a built kernel tree with --kernel or KSRC"
	if [ -z "$(find "$state/updated" -mmin -60 2>/dev/null)" ]; then
		mkdir -p "$state/lists/partial" "$state/archives/partial"
		quietly flock "$state" apt-get "${options[@]}" update
		touch "$state/updated"
	fi
	"$tool" "${options[@]}" "$@"
}

has_package() {
	private_apt "$1" apt-cache show "$2" 2>/dev/null | grep '^Version:' >/dev/null
}

# dependencies ARCH PACKAGE PATTERN
dependencies() {
	private_apt "$1" apt-cache depends "$2" | sed -n 's/^ *\(Pre\)\?Depends: //p' | grep -E "$3"
}

# unpack ARCH FOLDER PACKAGE...: downloads and unpacks packages; nothing is installed or run.
unpack() {
	local arch=$1 folder=$2 downloads package

	shift 2
	mkdir -p "$folder"
	downloads=$(mktemp -d -p "$cache")
	(cd "$downloads" && quietly private_apt "$arch" apt-get download "$@")
	for package in "$downloads"/*.deb; do
		dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder"
	done
	rm -r "$downloads"
}
