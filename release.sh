#!/usr/bin/env bash
# Builds this platform's release archive and its checksum in dist/, or in the folder given. See docs/releasing.md.
set -euo pipefail
cd "$(dirname "$0")"

cargo build --locked --release --package causeway
built=${CARGO_TARGET_DIR:-target}/release
command=$built/causeway
[[ -f $command.exe ]] && command=$command.exe
bridge/templates/notices.sh --package causeway >"$built/NOTICES"
"$built/pulumi-resource-causeway" archive "${1:-dist}" "$command" "$built/NOTICES" LICENSE README.md
