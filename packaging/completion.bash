# Completion for gputrace and gputrace-tui. Commands and options are read from --help, so they never go stale.
_gputrace() {
    local program=$1 word=$2 previous=$3 command='' choices=''
    [[ $program == *-tui ]] || command=${COMP_WORDS[1]}
    case $previous in
    --format) choices='text csv jsonl' ;;
    --color) choices='auto always never' ;;
    --demo | demo) choices=$(gputrace demo 2>/dev/null | cut -d ' ' -f 1) ;;
    --strategy) choices='random exhaustive' ;;
    esac
    if [[ $program != *-tui && $COMP_CWORD == 1 ]]; then
        choices="--help --version $("$program" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\).*/\1/p')"
    elif [[ $word == -* ]]; then
        choices=$("$program" ${command:+"$command"} --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    fi
    # shellcheck disable=SC2207 # macOS has a bash with no mapfile
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _gputrace gputrace gputrace-tui
