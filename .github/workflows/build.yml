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
        with:
          fetch-depth: 2 # The parent tells which files changed.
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
      - run: .\run.cmd --${{ matrix.flavour }} build
      - name: Turn long paths off, as they are on users' machines
        run: Set-ItemProperty HKLM:\SYSTEM\CurrentControlSet\Control\FileSystem LongPathsEnabled 0
      - run: .\run.cmd --${{ matrix.flavour }} test
      - run: .\run.cmd --${{ matrix.flavour }} package
      - uses: actions/upload-artifact@v4
        with:
          name: windows-${{ matrix.flavour }}
          path: build/dist/Headroom-*

  # A machine that has never seen the build environment, so a library that a package lacks is missed.
  windows-packages:
    needs: windows
    runs-on: windows-2022
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: windows-*
          merge-multiple: true
      - name: Run the self-test with a clean PATH, without and with the CUDA archive
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          Expand-Archive (Get-Item Headroom-*-windows.zip) 'Prüfung 試験'
          $headroom = (Get-Item 'Prüfung 試験\*\bin\headroom.exe').FullName
          $env:PATH = "$env:SystemRoot\System32;$env:SystemRoot"
          & $headroom doctor
          & $headroom add-cuda (Get-Item Headroom-*-windows-cuda.zip).FullName
          & $headroom doctor
          # Without a job, a worker that has found all its libraries answers 2.
          $PSNativeCommandUseErrorActionPreference = $false
          & (Get-Item 'Prüfung 試験\*\cuda-*\bin\headroom-worker.exe').FullName
          exit [int]($LASTEXITCODE -ne 2)
