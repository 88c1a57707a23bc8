name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  CCACHE_DIR: ${{ github.workspace }}/.ccache

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .ccache
          key: linux-${{ github.sha }}
          restore-keys: linux-
      - run: .ci/run
      - run: ./run --cpu package
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: build/dist/Headroom-*

  windows:
    runs-on: windows-2022
    strategy:
      fail-fast: false
      matrix:
        flavour: [cpu, cuda]
    env:
      HEADROOM_CACHE: C:\headroom
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .ccache
          key: windows-${{ matrix.flavour }}-${{ github.sha }}
          restore-keys: windows-${{ matrix.flavour }}-
      - run: .\run.ps1 --${{ matrix.flavour }} test
      - run: .\run.ps1 --${{ matrix.flavour }} package
      - uses: actions/upload-artifact@v4
        with:
          name: windows-${{ matrix.flavour }}
          path: build/dist/Headroom-*
