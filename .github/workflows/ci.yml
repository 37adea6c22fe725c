name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The `rust-version` of Cargo.toml. A newer clippy may have new lints.
  RUSTUP_TOOLCHAIN: "1.100"

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 150
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          # `cargo install --git` fetches from this clone, so it is not shallow.
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os == 'Linux' && github.event_name == 'push'
        run: .ci/check-install && .ci/sb3
      # The shaders run on the runner's Metal device, or on DirectX's software adapter.
      - if: runner.os != 'Linux'
        run: |
          python -m pip install --requirement tests/peers/requirements.txt
          cargo test --locked

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2_28"
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
      - run: |
          python -m pip install dist/*.whl pytest
          # A Linux runner has no adapter, and the job above runs the tests that need one.
          env -u CI python -m pytest
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist
