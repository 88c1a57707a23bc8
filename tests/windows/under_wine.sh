#!/usr/bin/env bash
# Builds the Win32 files with MinGW and the installer with NSIS, and tries both under Wine. The test
# program stands in for Headroom's own, as MinGW cannot link LibTorch or Qt.
set -euo pipefail

version=$1
source=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
for tool in x86_64-w64-mingw32-g++-posix makensis wine; do
    if ! command -v "$tool" >/dev/null; then
        echo "SKIP $tool is missing. Debian has: g++-mingw-w64-x86-64-posix nsis wine wine64"
        exit 77
    fi
done

work=$(mktemp -d)
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=" LC_ALL=C.UTF-8
trap 'wineserver -k || true; rm -rf "$work"' EXIT
cd "$work"

check() {
    if "${@:2}"; then echo "PASS $1"; else echo "FAIL $1" && exit 1; fi
}
fails() { ! "$@"; }
registered() { wine reg query 'HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Headroom' 2>&1 | grep -c "$version" >/dev/null; }
in_start_menu() { [[ -n $(find "$WINEPREFIX" -name Headroom.lnk) ]]; }
# Programs started from an installer outlive it.
run_to_the_end() { wine "$@" && wineserver -w; }

IFS=. read -r major minor patch <<<"$version"
sed -e "s/@PROJECT_VERSION@/$version/" \
    -e "s/@PROJECT_VERSION_MAJOR@/$major/; s/@PROJECT_VERSION_MINOR@/$minor/; s/@PROJECT_VERSION_PATCH@/$patch/" \
    "$source/resources/windows.rc.in" >windows.rc
cp "$source"/resources/{icons/headroom.ico,windows.manifest} .
echo '1 24 "windows.manifest"' >>windows.rc
x86_64-w64-mingw32-windres windows.rc resources.o
mkdir -p files/bin
x86_64-w64-mingw32-g++-posix -std=c++20 -Wall -Wextra -Werror -Wno-missing-field-initializers -static -s \
    -DNOMINMAX -DWIN32_LEAN_AND_MEAN -I"$source" "$source"/engine/{core/error,system/file_lock,system/*_windows}.cpp \
    "$source/tests/windows/win32_test.cpp" resources.o -ldxgi -lpsapi -lversion -o files/bin/headroom.exe
wine wineboot --init >/dev/null 2>&1
wine files/bin/headroom.exe check "Prüfung 試験"

cp files/bin/headroom{,-gui}.exe
make_installer() {
    cmake -DCPACK_TEMPORARY_DIRECTORY="$work/files" -DCPACK_TOPLEVEL_DIRECTORY="$work" \
        -DCPACK_PACKAGE_VERSION="$version" -DCPACK_PACKAGE_FILE_NAME=Headroom \
        -P "$source/installer/windows/MakeInstaller.cmake"
}
touch files/bin/outdated.dll
make_installer
run_to_the_end Headroom-setup.exe /S
installed=$(dirname "$(find "$WINEPREFIX/drive_c/users" -name Uninstall.exe)")
check "installs into the user's own folder" cmp files/bin/headroom-gui.exe "$installed/bin/headroom-gui.exe"
check "adds a Start menu entry" in_start_menu
check "registers the uninstaller" registered
check "needs no CUDA archive" test ! -e "$installed/cuda-$version"

mkdir "$installed/bin/my project"
echo labels >"$installed/bin/my project/project.db"
rm files/bin/outdated.dll
make_installer
echo "cuda-$version" >Headroom-cuda.zip
run_to_the_end Headroom-setup.exe /S
check "an upgrade removes the earlier release's files" test ! -e "$installed/bin/outdated.dll"
check "hands a CUDA archive beside it to the program" test -d "$installed/cuda-$version"

wine "$installed/bin/headroom-gui.exe" wait started &
until [[ -e started ]]; do sleep 0.1; done
check "does not install over a running Headroom" fails wine Headroom-setup.exe /S
wineserver -k
wait

run_to_the_end "$installed/Uninstall.exe" /S
check "uninstalls all but the user's project" test "$(cd "$installed" && find . -mindepth 1 | sort | paste -sd:)" = \
    "./bin:./bin/my project:./bin/my project/project.db"
check "removes the Start menu entry" fails in_start_menu
check "unregisters" fails registered
