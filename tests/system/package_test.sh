#!/usr/bin/env bash
# Packs the Linux archive, unpacks it under an awkward name, and uses it where the checkout, the
# build folder and the build environment are hidden. Arguments: those three.
set -euo pipefail

if [[ $1 == --hidden ]]; then
    for folder in "${@:2}"; do
        [[ ! -d $folder ]] || mount -t tmpfs none "$folder"
    done
    bin=$(echo "$PWD"/Headroom-*/bin)
    "$bin/headroom" doctor
    "$bin/headroom" sample --project sample
    "$bin/headroom" export-dataset sample --format coco --out labels
    "$bin/headroom" import labels --project project
    "$bin/headroom" train project --run run --model fcos-nano --size 96 --steps 20
    "$bin/headroom" export run --format onnx --out model.onnx
    "$bin/headroom" predict run labels --threshold 0.1 --counts counts.csv --draw drawn >/dev/null
    grep -c , counts.csv

    # Only a video helper that has started can say what is wrong with this.
    echo nothing >empty.mp4
    ("$bin/headroom" import empty.mp4 --project video 2>&1 || true) | grep "empty.mp4.*video"

    "$bin/headroom-gui" project --page train &
    xdotool_status=0
    timeout 60 xdotool search --sync --onlyvisible --name "project.*Headroom" || xdotool_status=$?
    sleep 3
    [[ -z $SCREENSHOT ]] || import -window root "$SCREENSHOT"
    # Of the system's libraries, only the C library's own may be in use.
    foreign=$(grep -o '/.*\.so.*' "/proc/$!/maps" | sort -u | grep -vF "$PWD" |
        grep -vE '/(ld-linux[^/]*|lib(c|dl|m|pthread|resolv|rt|util)\.so[^/]*|gconv/.*)$' || true)
    kill $!
    [[ $xdotool_status == 0 && -z $foreign ]] || { echo "FAIL no window, or it loaded: $foreign" && exit 1; }

    "$bin/../add-to-menu"
    grep -F "Exec=\"$bin/headroom-gui\"" "$HOME/.local/share/applications/headroom.desktop"
    exit
fi

if ! command -v xvfb-run xdotool >/dev/null || ! unshare --map-root-user --mount true; then
    echo "SKIP this needs xvfb-run, xdotool and user namespaces"
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "${BASH_SOURCE[0]}" "$work/check"
cpack --config "$2/CPackConfig.cmake" -B "$work/dist"
mkdir "$work/Mes données à l'école"
cd "$work/Mes données à l'école"
tar -xf "$work"/dist/Headroom-*.tar.gz
if find . -iname '*python*' -o -name '*.py' | grep .; then
    echo "FAIL the archive holds Python" && exit 1
fi
test -s Headroom-*/licences/libtorch/LICENSE

env -i PATH=/usr/bin:/bin HOME="$work" LANG=C.UTF-8 SCREENSHOT="${SCREENSHOT:-}" \
    xvfb-run -a -s "-screen 0 1400x900x24" unshare --map-root-user --mount "$work/check" --hidden "$@"
