# A screen, a keyboard and software OpenGL, for the games that `tickwire new` writes.
apt_install xvfb xdotool libgl1 libgl1-mesa-dri libglu1-mesa fontconfig fonts-dejavu-core
# The engines stay out of .venv, since Arcade pins its own versions of other packages.
export TICKWIRE_ENGINES="$TOOLS/engines-$(python3 -c 'import sys; print(sys.implementation.cache_tag)')"
if [ ! -f "$TICKWIRE_ENGINES/complete" ]; then
    rm -rf "$TICKWIRE_ENGINES"
    conda_install uv uv
    "$TOOLS/uv/bin/uv" pip install --quiet --python python3 --link-mode copy --target "$TICKWIRE_ENGINES" arcade panda3d
    touch "$TICKWIRE_ENGINES/complete"
fi
