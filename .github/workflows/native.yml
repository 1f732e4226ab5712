# Builds with Microsoft's and Apple's compilers, and holds the result to Linux's bytes. It has not run yet.
name: Native builds

on:
  workflow_dispatch:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, program: build-vcpkg/bin/Release/texbake.exe }
          - { os: macos-latest, program: build-vcpkg/bin/texbake }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      VCPKG_ROOT: ${{ github.workspace }}/build-vcpkg-ports
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with: { repository: microsoft/vcpkg, path: build-vcpkg-ports }
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - run: cmake --preset vcpkg
      - run: cmake --build --preset vcpkg --parallel 4
      - run: python -m pip install numpy pillow pytest
      - run: python tests/support/references.py hashes ${{ matrix.program }}
