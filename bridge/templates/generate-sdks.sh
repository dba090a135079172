#!/usr/bin/env bash
# Writes the package's schema to sdk/schema.json, and an SDK for each language given (by default all) beside it.
set -euo pipefail
cd "$(dirname "$0")"

mkdir -p sdk
cargo run --quiet -- schema >sdk/schema.json
for language in "${@:-all}"; do
  pulumi package gen-sdk sdk/schema.json --language "$language" --out sdk
done
