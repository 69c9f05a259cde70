# shellcheck shell=bash
# What every script of the project needs: where things are, and how to speak.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${HALOCLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/halocline}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}
# shellcheck disable=SC2034 # for the scripts
test_jobs=$((jobs + 1)) # tests often wait for a launcher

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

# configure PRESET: also moves to the checkout's root.
configure() {
    local options=("-DHALOCLINE_WERROR=${HALOCLINE_WERROR:-OFF}")
    cd "$root" || return
    if have ccache; then
        export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 # so that every checkout shares one cache
        options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
    fi
    if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi # only a new build tree heeds this
    quietly "configure-$1" cmake --preset "$1" "${options[@]}"
}

# build PRESET [TARGET]
build() {
    configure "$1"
    cmake --build "build/${1/#test/release}" --parallel "$jobs" ${2:+--target "$2"}
}
