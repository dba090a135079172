name: CI

on:
  push:
    branches: ["**"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # This is the `rust-version` of Cargo.toml. A newer clippy has new warnings, which would fail unchanged code.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - uses: actions/setup-go@v5
        with:
          go-version-file: regress-tests/fixtures/go.mod
          cache-dependency-path: regress-tests/**/go.sum
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Keep the programs that the tests and linters install
        uses: actions/cache@v4
        with:
          path: ~/.cache/causeway
          key: tools-${{ hashFiles('.ci/run', 'regress-tests/src/tools.rs', 'regress-tests/**/go.sum') }}
      - run: .ci/run

  # Most of regress-tests needs Linux. `.ci/run` checks that these tests compile for the other systems.
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: actions/setup-go@v5
        with:
          go-version-file: regress-tests/fixtures/go.mod
          cache-dependency-path: regress-tests/**/go.sum
      - name: Keep the programs that the tests build
        uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/causeway
          key: ${{ matrix.os }}-tools-${{ hashFiles('regress-tests/src/tools.rs', 'regress-tests/**/go.sum') }}
      - run: cargo test --locked --workspace --no-fail-fast --lib --test codecs --test events --test start --test platform
        env:
          CAUSEWAY_TEST_CACHE: ${{ runner.temp }}/causeway
