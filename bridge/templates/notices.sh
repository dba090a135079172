#!/usr/bin/env bash
# Prints the licences and notices of the crates that are built into this platform's binaries. Arguments go to `cargo tree`.
set -euo pipefail

sources=$(mktemp -d)
trap 'rm -rf "$sources"' EXIT
cargo vendor --locked --quiet --versioned-dirs "$sources" >/dev/null
cargo tree --locked --edges normal,no-proc-macro --prefix none --format '{p}|{l}' "$@" | sed 's/ (\*)$//' | sort -u |
  while IFS='|' read -r package licence; do
    read -r name version _ <<<"$package"
    folder=$sources/$name-${version#v}
    # What is not vendored is this repository's own.
    [[ -d $folder ]] || continue
    printf '\n==== %s %s (%s)\n\n' "$name" "$version" "$licence"
    find "$folder" -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.rs' -print0 |
      sort -z | xargs -0 cat --
  done
