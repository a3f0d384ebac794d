# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for perfattr. Commands and options come from its own help, so they cannot go stale.

_perfattr() {
	local word=${COMP_WORDS[COMP_CWORD]} choices

	if [ "$COMP_CWORD" = 1 ]; then
		choices=$("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
	elif [ "${COMP_WORDS[COMP_CWORD - 1]}" = --pmu ]; then
		choices=$(ls /sys/bus/event_source/devices)
	elif [ "${COMP_WORDS[COMP_CWORD - 1]}" = --probes ]; then
		choices='keep drop perf'
	elif [ "${word::1}" = - ]; then
		choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _perfattr perfattr
