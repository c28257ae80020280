# Defines conda_install and wheels_install for the scripts after this one. What they fetch is kept in $TOOLS.
export TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/tickwire"

# conda_install NAME ARGUMENT...: makes $TOOLS/NAME, unless a finished one was made with the same arguments.
conda_install() {
    local prefix=$TOOLS/$1
    shift
    [ "$(cat "$prefix/made-with" 2>/dev/null)" = "$*" ] && return
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
    echo "$*" >"$prefix/made-with"
}

# wheels_install FOLDER PLATFORM VERSION ARGUMENT...: tickwire's dependencies, for a Python that may not run here.
# Unlike pip, uv reads a requirement's markers for that platform, and not for this one.
wheels_install() {
    conda_install uv uv
    "$TOOLS/uv/bin/uv" pip install --quiet --python python3 --only-binary :all: --link-mode copy \
        --target "$1" --python-platform "$2" --python-version "$3" --requirements pyproject.toml "${@:4}"
}

# The `dev` extra, less its linters and browser drivers.
TEST_NEEDS=(--extra={demo,metrics,physics,reload,voice,webtransport} hypothesis noiseprotocol pyyaml typing-extensions
    pytest pytest-timeout pytest-xdist)
