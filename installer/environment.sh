# shellcheck shell=bash
# Creates conda-forge environments in the per-user cache. Sourced by ./run and .ci/run.

headroom_cache=${HEADROOM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/headroom}
environment_files=$(cd "$(dirname "${BASH_SOURCE[0]}")/environments" && pwd)

fail() {
    echo "error: $*" >&2
    exit 1
}

fetch_micromamba() {
    local target=$1
    local url=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-linux-64
    local sha256=9496f94a8b78c536573c93d946ec9bba74bd9ff79ee55aaa4b546e30db8f511b

    echo "Fetching micromamba" >&2
    mkdir -p "$(dirname "$target")"
    if command -v curl >/dev/null; then
        curl --fail --location --silent --show-error --retry 3 --output "$target.part" "$url"
    else
        wget --quiet --output-document "$target.part" "$url"
    fi || fail "cannot download $url; install micromamba, mamba or conda and run this again."
    if [[ $(sha256sum <"$target.part") != "$sha256"* ]]; then
        rm "$target.part"
        fail "the download from $url has the wrong SHA-256."
    fi
    chmod +x "$target.part"
    mv "$target.part" "$target"
}

find_package_manager() {
    local name fetched=$headroom_cache/bin/micromamba
    for name in micromamba mamba conda; do
        command -v "$name" && return
    done
    [[ -x $fetched ]] || fetch_micromamba "$fetched"
    echo "$fetched"
}

# Prints the prefix of environments/$1.yml, creating it first if need be. The prefix carries the
# file's hash, so checkouts that pin different versions do not disturb each other.
ensure_environment() {
    local file=$environment_files/$1.yml prefix manager
    prefix=$headroom_cache/environments/$1-$(sha256sum <"$file" | cut -c1-10)
    mkdir -p "$headroom_cache/environments"
    (
        flock 9
        [[ -e $prefix/.complete ]] && exit
        manager=$(find_package_manager) || exit
        echo "Installing the $1 environment into $prefix" >&2
        rm -rf "$prefix"
        export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$headroom_cache/mamba}
        "$manager" env create --yes --quiet --prefix "$prefix" --file "$file" >&2 ||
            fail "cannot install $file; check the network and the free disk space."
        touch "$prefix/.complete"
    ) 9>"$prefix.lock" || return
    echo "$prefix"
}
