# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the scripts that prepare and boot guests have in common.

set -euo pipefail

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=${PERFATTR_CACHE:-$top/build/cache}

# The newest kernel, perf and QEMU come from the backports of this Debian release.
LATEST_SUITE=trixie
BACKPORTS=$LATEST_SUITE-backports
MIRROR=${DEBIAN_MIRROR:-http://deb.debian.org/debian}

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
	local entry=$cache/$1

	shift
	mkdir -p "$cache"
	(
		flock 9
		[ -e "$entry/.complete" ] && exit
		rm -rf "$entry"
		mkdir -p "$entry"
		cd "$entry"
		"$@" >&2
		touch .complete
	) 9>"$entry.lock"
}

backports_sources() {
	local signed='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	echo "deb $signed $MIRROR $LATEST_SUITE main"
	echo "deb $signed $MIRROR $BACKPORTS main"
	echo "deb-src $signed $MIRROR $BACKPORTS main"
}

# private_apt ARCHIVE TOOL ARGUMENT...: apt with lists of its own and nothing installed, so it needs
# no root and changes nothing. ARCHIVE is "backports", or an architecture of the host's own sources.
private_apt() {
	local archive=$1 arch=$1 tool=$2 state=$cache/apt-$1
	local options=(-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state"
		-o Dir::State::status=/dev/null -o Debug::NoLocking=1
		-o APT::Install-Recommends=0 -o "APT::Sandbox::User=$(id -un)")

	shift 2
	command -v apt-get >/dev/null ||
		die "Debian's packages need apt; name a built kernel tree with --kernel or KSRC"
	if [ "$archive" = backports ]; then
		arch=amd64
		options+=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
			-o Dir::Etc::PreferencesParts=/dev/null -o "APT::Default-Release=$BACKPORTS"
			-o APT::Update::Error-Mode=any)
	fi
	options+=(-o "APT::Architecture=$arch" -o "APT::Architectures=$arch")
	if [ -z "$(find "$state/updated" -mmin -60 2>/dev/null)" ]; then
		mkdir -p "$state/lists/partial" "$state/archives/partial"
		[ "$archive" != backports ] || backports_sources >"$state/sources.list"
		quietly flock "$state" apt-get "${options[@]}" update
		touch "$state/updated"
	fi
	"$tool" "${options[@]}" "$@"
}

has_package() {
	private_apt "$1" apt-cache show "$2" 2>/dev/null | grep '^Version:' >/dev/null
}

# dependencies ARCHIVE PACKAGE PATTERN
dependencies() {
	private_apt "$1" apt-cache depends "$2" | sed -n 's/^ *\(Pre\)\?Depends: //p' | grep -E "$3"
}

# unpack ARCHIVE FOLDER PACKAGE...: downloads and unpacks packages; nothing is installed or run.
unpack() {
	local archive=$1 folder=$2 downloads package

	shift 2
	mkdir -p "$folder"
	downloads=$(mktemp -d -p "$cache")
	(cd "$downloads" && quietly private_apt "$archive" apt-get download "$@")
	for package in "$downloads"/*.deb; do
		dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder"
	done
	rm -r "$downloads"
}

# unpack_with_dependencies ARCHIVE FOLDER PACKAGE...
unpack_with_dependencies() {
	local plan packages

	plan=$(private_apt "$1" apt-get install -s "${@:3}") || die "apt cannot provide ${*:3}"
	mapfile -t packages < <(awk '$1 == "Inst" { print $2 }' <<<"$plan")
	unpack "$1" "$2" "${packages[@]}"
}
