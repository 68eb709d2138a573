# shellcheck shell=bash disable=SC2034
# What quickstart, check and the scripts beside this file share.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# cmake/Cache.cmake has the same default.
cache=$(realpath -m "${HUNCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hunch}")
export HUNCH_CACHE=$cache
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Holds the named lock until this shell ends, so that two checkouts can share the cache.
lock_cache() {
    mkdir -p "$cache"
    exec 9>"$cache/$1.lock"
    flock 9
}

# Python compiles what it imports once, into the cache. PyTorch takes many seconds each time otherwise.
export PYTHONPYCACHEPREFIX=$cache/bytecode
unset PYTHONDONTWRITEBYTECODE
