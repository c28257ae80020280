# Pyodide, for the Python client in a page, and the wheels that the client needs there.
pyodide_version=$(sed -n 's/^VERSION = "\(.*\)"/\1/p' src/tickwire/site/runtime.py)
export TICKWIRE_PYODIDE="$TOOLS/pyodide-$pyodide_version"
if [ ! -f "$TICKWIRE_PYODIDE/complete" ]; then
    rm -rf "$TICKWIRE_PYODIDE"
    mkdir -p "$TICKWIRE_PYODIDE"
    (cd "$TICKWIRE_PYODIDE" && tar --extract --strip-components=1 --file "$(npm pack --silent "pyodide@$pyodide_version")")
    python3 -m venv "$TICKWIRE_PYODIDE/venv"
    "$TICKWIRE_PYODIDE/venv/bin/pip" download --quiet --disable-pip-version-check --no-deps --only-binary=:all: \
        --python-version 3.14 --platform pyemscripten_2026_0_wasm32 --dest "$TICKWIRE_PYODIDE" numpy msgspec xxhash
    touch "$TICKWIRE_PYODIDE/complete"
fi
