# Wine, and Windows Python with the Windows wheels of the dependencies. .ci/wine runs them.
apt_install wine wine64 binutils
conda_install python-windows --platform win-64 python=3.12
# `lib` would be taken for `Lib`, and _wmi crashes Wine 8. The platform module does without it.
rm -rf "$TOOLS/python-windows/lib" "$TOOLS/python-windows/DLLs/_wmi.pyd"
wheels_install "$TOOLS/python-windows/Lib/site-packages" windows 3.12 "${TEST_NEEDS[@]}" pip pyinstaller tzdata

# Rust's wheels, such as cryptography, take their randomness from a library that Wine 8 lacks. This one forwards to the
# older function that does the same. It is made last, and so marks a finished prefix.
wine_random="$TOOLS/wine/drive_c/windows/system32/bcryptprimitives.dll"
if [ ! -e "$wine_random" ]; then
    .ci/wine winecfg -v win10
    mkdir -p "$TOOLS/wine/dosdevices/unc/localhost"  # Windows shares each drive, as \\localhost\C$.
    ln -sfn ../../../drive_c "$TOOLS/wine/dosdevices/unc/localhost/c\$"
    printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$TOOLS/wine/random.def"
    ld -m i386pep --shared --entry 0 "$TOOLS/wine/random.def" -o "$wine_random"
fi
