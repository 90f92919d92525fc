name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The tests expect the emulators that qemu/setup installs on Debian.
    container:
      image: rust:1.95-bookworm
      options: --init
    env:
      # Incremental state would only swell the cache.
      CARGO_INCREMENTAL: 0
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # examples/released takes its programs from the history.
          fetch-depth: 0
      # The container's user does not own the checkout, so Git would refuse to read it.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache@v4
        with:
          # Downloaded crates, built dependencies, and the emulators that qemu/setup unpacks.
          path: |
            /usr/local/cargo/registry
            target
            ~/.cache/sb16
          key: ci-${{ hashFiles('rust-toolchain.toml', 'qemu/setup') }}-${{ hashFiles('Cargo.lock', 'examples/*/Cargo.lock') }}
          restore-keys: ci-${{ hashFiles('rust-toolchain.toml', 'qemu/setup') }}-
      - run: .ci/run

  # The emulator tests need Linux. These are the rest, and the commands that need no emulator.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      CARGO_INCREMENTAL: 0
      SB16_KERNEL_DIR: ${{ github.workspace }}/target/tmp/kernel
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # It reads rust-toolchain.toml.
      - run: rustup toolchain install --no-self-update
      # The tests of the head filters need mysofa2json.
      - run: cargo test --locked --lib --test cards --test host -- --skip headphones::
      - run: cargo test --locked -p sb16-tool --lib --test floppy --test scan
      - run: cargo build --locked -p sb16-tool
      - name: Use the program, with spaces and accents in its paths
        run: |
          sb16=$PWD/target/debug/sb16
          cd "$RUNNER_TEMP"
          "$sb16" dos "$GITHUB_WORKSPACE/tests/emulator/tones/tones.mp3" -o "Démo 1"
          "$sb16" check "Démo 1/ROOM.SCN" "Démo 1/tones.WAV"
          "$sb16" image "Démo 1" --no-demo --format hd -o "Clé USB.img"
          "$sb16" page -o "Démo 1.html"
          "$sb16" render "Démo 1/ROOM.SCN" -o "Pièce 1.wav" --plot "Pièce 1.png"
          "$sb16" render "Démo 1/ROOM.SCN" -o - | cmp - "Pièce 1.wav"
