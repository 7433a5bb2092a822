# shellcheck shell=bash
# Shared by wheels and platforms. What they install is kept in $cache, for the next run.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/pdptool-py
PATH="$cache/tools/bin:$PATH"
mkdir -p "$cache"

command -v micromamba >/dev/null || { echo "This needs micromamba on the PATH." >&2; exit 1; }
[ -x "$cache/tools/bin/uv" ] || { python3 -m venv "$cache/tools" && pip install -q uv; }

# need_python PLATFORM: installs the oldest Python that we support in $cache/PLATFORM.
need_python() {
    [ -d "$cache/$1/include" ] ||
        micromamba create -qy -p "$cache/$1" --platform "$1" -c conda-forge python=3.11
}

# unpack FOLDER: replaces the folder with the contents of the sdist.
unpack() {
    rm -rf "$1"
    mkdir -p "$1"
    tar -xf "$checkout"/dist/*.tar.gz -C "$1" --strip-components 1
}
