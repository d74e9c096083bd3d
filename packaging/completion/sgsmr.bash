# shellcheck shell=bash
# Completion for sgsmr. It reads the program's help, so it always knows the installed flags.

_sgsmr() {
	local program=$1 word=$2 previous=$3 command=("${COMP_WORDS[1]}") words help
	[[ ${command[0]} != profile ]] || command+=("${COMP_WORDS[2]}")

	if ((COMP_CWORD <= ${#command[@]})); then
		words=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z ]*[a-z]\)  .*/\1/p' |
			awk -v at="$COMP_CWORD" 'at == 1 || $1 == "profile" { print $at }' | uniq)
	else
		help=$("$program" "${command[@]}" --help 2>/dev/null)
		if [[ $word == -* ]]; then
			words=$(sed -n 's/^  \(--[a-z-]*\).*/\1/p' <<<"$help")
		else # the choices of a flag; a serial to destroy is never offered
			words=$(awk -v flag="$previous" '$1 == flag && $2 ~ /^[a-z0-9-]+\|/ { print $2 }' <<<"$help")
		fi
	fi
	mapfile -t COMPREPLY < <(compgen -W "${words//|/ }" -- "$word")
}

complete -o default -F _sgsmr sgsmr
