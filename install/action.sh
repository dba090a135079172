#!/usr/bin/env bash
# The work of action.yml: installs a release, and names the folders and the key of its cache.
set -euo pipefail

fail() {
  printf '::error::%s\n' "$1"
  exit 1
}

sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)

digest() {
  "${sha256[@]}" | cut -c "1-$1"
}

# The runner and the cache action are not programs of Git Bash.
native_path() {
  if [[ $RUNNER_OS == Windows ]]; then cygpath --windows -- "$1"; else printf '%s\n' "$1"; fi
}

# Pulumi goes by the user database, which in a job's container HOME does not agree with.
account_home() {
  local home
  home=$(getent passwd "$(id -u)" 2>/dev/null | cut -d : -f 6) || true
  [[ $RUNNER_OS == Windows ]] && home=$USERPROFILE
  printf '%s\n' "${home:-$HOME}"
}

# Lists, with their checksums, the files that say which providers the project uses. What a build adds is left out.
list_project() (
  cd -- "$project"
  find . -maxdepth 1 \( -name Pulumi.yaml -o -name Pulumi.yml \) -exec "${sha256[@]}" {} +
  [[ -d sdks ]] || return 0
  find sdks \( -name node_modules -o -name __pycache__ -o -name bin -o -name obj \) -prune \
    -o -type f -exec "${sha256[@]}" {} +
)

# The action's own checkout knows its version, whether a tag or a commit has named it.
version=${INPUT_VERSION:-$(sed -n 's/^version = "\([^"]*\)".*/\1/p' "$(dirname "$0")/../Cargo.toml")}
version=${version#v}
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+[0-9A-Za-z.+-]*$ ]] || fail "the input 'version' is no version; give all three numbers"
cache=${INPUT_CACHE:-true}
[[ $cache == true || $cache == false ]] || fail "the input 'cache' must be true or false"
project=${INPUT_PROJECT:-.}
if [[ $cache == true && ! -f $project/Pulumi.yaml && ! -f $project/Pulumi.yml ]]; then
  fail "the folder of the input 'project' has no Pulumi.yaml; check the repository out first, or set 'cache' to false"
fi

# A workflow that runs the action from its own checkout names no repository.
releases=$GITHUB_SERVER_URL/${ACTION_REPOSITORY:-$GITHUB_REPOSITORY}/releases/download
server=${INPUT_SERVER:-$releases/v$version}
folder=$RUNNER_TEMP/causeway
mkdir -p "$folder"
curl --fail --silent --show-error --location --globoff --retry 2 --connect-timeout 30 \
  --url "${server%/}/install.sh" --output "$folder/install.sh" ||
  fail "cannot download install.sh of Causeway $version; check the inputs 'version' and 'server'"
if [[ -n ${INPUT_CHECKSUM:-} && $(digest 64 <"$folder/install.sh") != "$INPUT_CHECKSUM" ]]; then
  fail "install.sh does not have the SHA-256 of the input 'checksum'; take that from the release's checksums.txt"
fi
grep -qxF "  version='$version'" "$folder/install.sh" ||
  fail "the server's install.sh is not that of Causeway $version; check the inputs 'version' and 'server'"

bin=$folder/bin
[[ $RUNNER_OS == Windows ]] && bin=$(cygpath --unix -- "$bin")
PATH=$bin:$PATH CAUSEWAY_INSTALL_DIR=$bin CAUSEWAY_DOWNLOAD_URL=$server sh "$folder/install.sh"
native_path "$bin" >>"$GITHUB_PATH"
echo "version=$version" >>"$GITHUB_OUTPUT"
[[ $cache == true ]] || exit 0

home=${PULUMI_HOME:-$(account_home)/.pulumi}
# A project that has changed starts from its own last cache, and not from that of another in the repository.
prefix=causeway-$RUNNER_OS-$RUNNER_ARCH-$version-$(digest 8 <<<"$project")-
contents=$(list_project | LC_ALL=C sort | digest 32)
{
  echo "key=$prefix$contents"
  echo "prefix=$prefix"
  echo "providers=$(native_path "${PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR:-$home/dynamic_tf_plugins}")"
  echo "schemas=$(native_path "$home/causeway")"
} >>"$GITHUB_OUTPUT"
