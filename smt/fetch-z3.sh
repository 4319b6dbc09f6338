#!/bin/sh
# Prints the folder that holds the pinned libz3, after fetching it into the user's cache if need be.
set -eu
version=5.5.0.0
cache=${XDG_CACHE_HOME:-$HOME/.cache}/cverify
home=$cache/z3-$version

if [ ! -d "$home" ]; then
  mkdir -p "$cache"
  scratch=$(mktemp -d "$cache/fetch.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  # The Z3 team's Linux wheels.
  echo "z3-solver==$version" \
    --hash=sha256:fd14a8733748c4e5a6f8aa458ab592753436c97ee0900a17bcfd6f618bc7d060 \
    --hash=sha256:c5b8e9128dc835a341ab603541e8439af2c8643ee90900f77dc37e8edd6442f4 >"$scratch/pin.txt"
  python3 -m pip install --quiet --no-deps --no-compile --only-binary :all: --require-hashes \
    --target "$scratch/wheel" --requirement "$scratch/pin.txt" >&2
  # A rename, so that an interrupted or concurrent fetch leaves no half-filled folder.
  mv -T "$scratch/wheel/z3/lib" "$home" || [ -d "$home" ]
  # Cargo builds everything again if these look newer than the build that fetched them.
  find "$home" -exec touch -h -t 200001010000 {} +
fi
echo "$home"
