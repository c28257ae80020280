# Builds and tests tickwire on real machines. It has never run: .ci/package only checks it with actionlint.
name: wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # A wheel for each Python, from the system's own compiler. cibuildwheel installs each and runs the demo compiled.
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install "cibuildwheel>=4.4,<5"
      - run: python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v5
        with:
          name: wheels-${{ matrix.os }}
          path: dist/*.whl

  # The sdist and the cross-compiled abi3 wheels, which are those that .ci/run tests under Wine and QEMU.
  cross:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/wheels
      - uses: actions/upload-artifact@v5
        with:
          name: cross
          path: dist/*

  cross-installed:
    needs: cross
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, platform: x86_64 }
          - { os: ubuntu-24.04-arm, platform: aarch64 }
          - { os: windows-2025, platform: win_amd64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v5
        with:
          name: cross
          path: dist
      - run: python -m pip install dist/*${{ matrix.platform }}.whl
        shell: bash
      - run: python .ci/installed.py

  # The README's two commands, in each system's own shell, and on Windows in cmd too.
  first-run:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15, macos-15-intel]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # One test runs the pages of the last release.
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python3 run.py demo --headless
      - run: python3 run.py demo --headless
        if: runner.os == 'Windows'
        shell: cmd
      # With CI set, a test fails where it would skip for want of a program such as Nomad.
      - run: env -u CI python3 run.py test
        shell: bash
