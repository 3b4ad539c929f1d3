# shellcheck shell=bash source=/dev/null
if [ -f ~/.bashrc ]; then . ~/.bashrc; fi
eval "$("$_CUCLANG" env --manifest "$_CUCLANG_MANIFEST" --toolchain "$_CUCLANG_TOOLCHAIN")"
unset _CUCLANG _CUCLANG_MANIFEST _CUCLANG_TOOLCHAIN
PS1="(cuclang) ${PS1#"(cuclang) "}"
