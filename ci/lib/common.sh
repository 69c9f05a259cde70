# shellcheck shell=bash
# What every script of the project needs: where things are, and how to speak.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${HALOCLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/halocline}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 2; }
have() { command -v "$1" >/dev/null 2>&1; }

# quietly LOG COMMAND...: shows the command's output only if it fails.
quietly() {
    local log=$cache/logs/$1.log
    shift
    mkdir -p "${log%/*}"
    "$@" >"$log" 2>&1 && return
    tail -n 30 "$log" >&2
    say "'$*' failed; its whole output is in $log"
    return 1
}

# build PRESET [TARGET...]
build() {
    local preset=$1 options=()
    shift
    if have ccache; then
        export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
        options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
    fi
    if have ninja && [[ ! -e $root/build/$preset/CMakeCache.txt ]]; then options+=(-G Ninja); fi
    cd "$root" || return
    quietly "configure-$preset" cmake --preset "$preset" "${options[@]}"
    cmake --build --preset "$preset" --parallel "$jobs" ${1:+--target "$@"}
}
