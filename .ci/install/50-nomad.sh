# Nomad for the fleet tests, which run it in a network namespace that has only loopback.
apt_install iproute2 util-linux
if ! command -v nomad >/dev/null; then
    conda_install nomad nomad
    export PATH="$PATH:$TOOLS/nomad/bin"
fi
