# Hands over to the user's own files, and enters the toolchain before the first prompt.
if (( ${+_CUCLANG_ZDOTDIR} )); then ZDOTDIR=$_CUCLANG_ZDOTDIR; else unset ZDOTDIR; fi
if [[ -f ${ZDOTDIR-~}/.zshenv ]]; then source "${ZDOTDIR-$HOME}/.zshenv"; fi

_cuclang_enter() {
  eval "$("$_CUCLANG" env --manifest "$_CUCLANG_MANIFEST" --toolchain "$_CUCLANG_TOOLCHAIN")"
  unset _CUCLANG _CUCLANG_MANIFEST _CUCLANG_TOOLCHAIN _CUCLANG_ZDOTDIR
  PS1="(cuclang) ${PS1#"(cuclang) "}"
  precmd_functions=(${precmd_functions:#_cuclang_enter})
}
precmd_functions+=(_cuclang_enter)
