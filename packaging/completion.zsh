#compdef gputrace gputrace-tui
# Commands and options are read from --help, so they never go stale.
local -a choices command
[[ $service == gputrace ]] && command=($words[2])
if [[ $service == gputrace && $CURRENT == 2 ]]; then
    choices=(${(f)"$($words[1] --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
    _describe command choices
elif [[ $PREFIX == -* ]]; then
    choices=(${(f)"$($words[1] $command --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*  \([^ ].*\)/\2:\3/p')"})
    _describe option choices
elif [[ $words[CURRENT-1] == (--demo|demo) ]]; then
    compadd softmax gemm rmsnorm
else
    _files
fi
