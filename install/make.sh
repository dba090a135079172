#!/usr/bin/env bash
# Writes install.sh and checksums.txt into a folder of one release's archives. See docs/releasing.md.
set -euo pipefail
shopt -s nullglob

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# Prints text as one word of any POSIX shell.
quote() {
  printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}

[[ $# -eq 2 ]] || fail "give the folder of archives and the URL that will serve them: $0 DIR URL"
folder=$1
server=$2
[[ $server =~ ^(https?|file):// ]] || fail "the server must be a URL that curl can get, such as https://HOST/FOLDER"
template=$(<"$(dirname "$0")/template.sh")
cd -- "$folder"

archives=(pulumi-resource-causeway-v*.tar.gz)
[[ ${#archives[@]} -gt 0 ]] || fail "$folder has no archive of Causeway; run ./release.sh"
pattern='^pulumi-resource-causeway-v([0-9][0-9A-Za-z.+-]*)-((darwin|linux|windows)-[a-z0-9]+)\.tar\.gz$'
version=
checksums=$'\n'
for archive in "${archives[@]}"; do
  [[ $archive =~ $pattern ]] || fail "$archive is not named for a version and a platform; remove it"
  version=${version:-${BASH_REMATCH[1]}}
  [[ $version == "${BASH_REMATCH[1]}" ]] || fail "$folder has archives of $version and ${BASH_REMATCH[1]}; keep one release"
  platform=${BASH_REMATCH[2]}
  # The checksum comes from the machine that built the archive.
  sha256 --check "$archive.sha256" >/dev/null || fail "$archive does not match $archive.sha256; copy both again"
  read -r checksum _ <"$archive.sha256"
  checksums+="    $platform $checksum"$'\n'
done

while IFS= read -r line; do
  case $line in
    *=@VERSION@) line=${line%%@*}$(quote "$version") ;;
    *=@SERVER@) line=${line%%@*}$(quote "$server") ;;
    *=@CHECKSUMS@) line=${line%%@*}$(quote "$checksums  ") ;;
  esac
  printf '%s\n' "$line"
done <<<"$template" >install.sh
sha256 "${archives[@]}" install.sh >checksums.txt
printf '%s\n' "$folder/install.sh" "$folder/checksums.txt"
