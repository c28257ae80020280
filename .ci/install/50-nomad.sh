# Nomad for the fleet tests, which run it in a network namespace that has only loopback.
apt_install iproute2 util-linux
if ! command -v nomad >/dev/null; then
    nomad_prefix="${XDG_CACHE_HOME:-$HOME/.cache}/tickwire/nomad"
    [ -x "$nomad_prefix/bin/nomad" ] ||
        micromamba create --yes --quiet --prefix "$nomad_prefix" --override-channels --channel conda-forge nomad
    export PATH="$PATH:$nomad_prefix/bin"
fi
