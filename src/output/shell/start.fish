$_CUCLANG env --format fish --manifest $_CUCLANG_MANIFEST --toolchain $_CUCLANG_TOOLCHAIN | source
set -e _CUCLANG _CUCLANG_MANIFEST _CUCLANG_TOOLCHAIN
functions --copy fish_prompt _cuclang_own_prompt
function fish_prompt
    set -l lines (_cuclang_own_prompt)
    printf '(cuclang) '
    string join -- \n $lines
end
