# The newest Python, and one for Arm with an emulator to run it. The machine's own is the oldest that is supported.
conda_install python-newest python=3.15
wheels_install "$TOOLS/python-newest/lib/python3.15/site-packages" x86_64-manylinux_2_28 3.15 "${TEST_NEEDS[@]}"

apt_install qemu-user
conda_install python-arm --platform linux-aarch64 python=3.14 sysroot_linux-aarch64
wheels_install "$TOOLS/python-arm/lib/python3.14/site-packages" aarch64-manylinux_2_28 3.14
