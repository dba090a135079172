#!/bin/sh
# Installs one release of Causeway: the command `causeway`, and its plugin for Pulumi.
#
#   CAUSEWAY_INSTALL_DIR    where the command goes; ~/.local/bin by default
#   CAUSEWAY_DOWNLOAD_URL   another server that has the release's archives
#
# The shell reads up to the closing brace before it runs anything, so a script that is cut short does nothing.
{
  set -eu

  version=@VERSION@
  server=@SERVER@
  # A line for each archive: its platform and its SHA-256.
  checksums=@CHECKSUMS@

  # What `clean_up` removes.
  archive=
  staged=
  first_made=

  fail() {
    printf 'error: %s\n' "$1" >&2
    exit 1
  }

  has() {
    command -v "$1" >/dev/null 2>&1
  }

  # Sets `os` and `arch` to the names that the archives have, and `exe` to the ending of a program's name.
  find_platform() {
    os=$(uname -s)
    arch=$(uname -m)
    exe=
    case $os in
      Linux) os=linux ;;
      Darwin) os=darwin ;;
      MINGW* | MSYS* | CYGWIN*) os=windows exe=.exe ;;
    esac
    case $arch in
      x86_64) arch=amd64 ;;
      aarch64) arch=arm64 ;;
    esac
    # Under Rosetta, `uname` names the processor that is emulated.
    if [ "$os" = darwin ] && [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then
      arch=arm64
    fi
  }

  # Sets `bin` to the absolute path of the command's folder.
  find_folder() {
    [ -n "${CAUSEWAY_INSTALL_DIR:-}${HOME:-}" ] || fail "there is no home folder; set CAUSEWAY_INSTALL_DIR"
    bin=${CAUSEWAY_INSTALL_DIR:-$HOME/.local/bin}
    if [ "$os" = windows ]; then
      bin=$(cygpath --unix -- "$bin")
    fi
    case $bin in
      /*) ;;
      *) bin=$PWD/$bin ;;
    esac
    [ ! -d "$bin/causeway$exe" ] || fail "$bin/causeway$exe is a folder; move it, or set CAUSEWAY_INSTALL_DIR"
  }

  fetch() {
    if has curl; then
      curl --fail --silent --show-error --location --globoff --retry 2 --connect-timeout 30 \
        --speed-limit 1 --speed-time 60 --url "$1" --output "$2"
    elif has wget; then
      # BusyBox's wget has only the short options.
      wget -q -T 60 -O "$2" -- "$1"
    else
      fail "neither curl nor wget is on PATH; install one"
    fi
  }

  # Of standard input, since these programs mark a file name that has a backslash.
  sha256() {
    if has sha256sum; then
      sha256sum
    elif has shasum; then
      shasum -a 256
    else
      fail "neither sha256sum nor shasum is on PATH, so the download cannot be checked; install one"
    fi
  }

  # Sets `archive` to a temporary file that has the expected checksum.
  download() {
    expected=$(printf '%s\n' "$checksums" | awk -v platform="$os-$arch" '$1 == platform { print $2 }')
    [ -n "$expected" ] || fail "Causeway $version has no archive for $os-$arch; build it from source"
    server=${CAUSEWAY_DOWNLOAD_URL:-$server}
    url=${server%/}/pulumi-resource-causeway-v$version-$os-$arch.tar.gz
    # A server's address may hold a password.
    shown=$(printf '%s\n' "$url" | sed 's|://[^/]*@|://|')

    printf 'Downloading %s\n' "$shown"
    archive=$(mktemp "${TMPDIR:-/tmp}/causeway.XXXXXX")
    fetch "$url" "$archive" ||
      fail "cannot download $shown; check the network, or set CAUSEWAY_DOWNLOAD_URL to a server that has it"
    actual=$(sha256 <"$archive")
    actual=${actual%% *}
    [ "$actual" = "$expected" ] ||
      fail "$shown has the SHA-256 $actual, and not the release's $expected; try again, or use another server"
  }

  # Unpacks the archive in `bin`, from where a rename puts it in place. The temporary folder may not let programs run.
  stage() {
    missing=$bin
    while [ ! -e "$missing" ]; do
      first_made=$missing
      missing=$(dirname "$missing")
    done
    { mkdir -p "$bin" && staged=$(mktemp -d "$bin/.causeway.XXXXXX"); } ||
      fail "cannot write to $bin; set CAUSEWAY_INSTALL_DIR to a folder of your own"
    mkdir "$staged/files"
    (cd "$staged/files" && tar -xzf -) <"$archive" || fail "cannot unpack the archive in $bin; check that it has room"

    # Pulumi would prefer a plugin on PATH to the version that a project names, so only the command goes into `bin`.
    # Git Bash has no links that Windows follows, and some file systems have none at all.
    if [ "$os" = windows ] || ! ln -s ".causeway/$version/causeway" "$staged/command" 2>/dev/null; then
      cp "$staged/files/causeway$exe" "$staged/command$exe"
    fi
  }

  # This is left to finish, since half of it would be worse than all or none.
  put_in_place() {
    trap '' HUP INT TERM
    folder=$bin/.causeway/$version
    "$staged/files/causeway$exe" install ||
      fail "\`causeway install\` failed; put right what it says, or build from source if it cannot run on this system"
    mkdir -p "$folder"
    mv -f "$staged/files"/* "$folder"
    mv -f "$staged/command$exe" "$bin/causeway$exe"
    first_made=
    # Pulumi has its own copy of each earlier plugin.
    for other in "$bin/.causeway"/*; do
      if [ "$other" != "$folder" ] && [ -f "$other/pulumi-resource-causeway$exe" ]; then
        rm -rf "$other" || true
      fi
    done
  }

  advise() {
    printf 'Installed Causeway %s as %s\n' "$version" "$bin/causeway$exe"
    found=$(command -v causeway) || true
    case :$PATH: in
      *:"${bin%/}":* | *:"${bin%/}"/:*)
        cmp -s "$found" "$bin/causeway$exe" ||
          printf 'warning: %s comes earlier on PATH; remove it\n' "$found" >&2
        ;;
      *) printf "warning: %s is not on PATH; add it in your shell's profile\n" "$bin" >&2 ;;
    esac
    if found=$(command -v pulumi-resource-causeway); then
      printf 'warning: Pulumi will prefer %s to the installed plugin; take it off PATH\n' "$found" >&2
    fi
  }

  clean_up() {
    [ -z "$archive" ] || rm -f "$archive"
    [ -z "$staged" ] || rm -rf "$staged"
    while [ -n "$first_made" ] && rmdir "$bin" 2>/dev/null && [ "$bin" != "$first_made" ]; do
      bin=$(dirname "$bin")
    done
  }

  [ $# -eq 0 ] || fail "this script takes no arguments; set CAUSEWAY_INSTALL_DIR or CAUSEWAY_DOWNLOAD_URL"
  trap clean_up EXIT
  # Not every shell runs that trap when a signal ends it.
  trap 'exit 1' HUP INT TERM
  find_platform
  find_folder
  download
  stage
  put_in_place
  advise
}
