# Tests and builds mendcode on each real platform, and assembles a release as an artifact. It publishes nothing.
name: platforms

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  # Git for Windows would check out CRLF, which would end up in the templates that the binary holds.
  GIT_CONFIG_COUNT: 1
  GIT_CONFIG_KEY_0: core.autocrlf
  GIT_CONFIG_VALUE_0: "false"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - run: npm run test:platforms
      - run: npm test
        if: ${{ !cancelled() && runner.os != 'Windows' }}

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, image: "node:22-alpine" }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm, image: "node:22-alpine" }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: windows-x64, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    env:
      BINARY: dist/platforms/mendcode-${{ matrix.platform }}${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20

      # Without --platform, the build is always for the machine that it runs on. The release checks which one that was.
      - name: Build, and start the binary
        if: ${{ !matrix.image }}
        run: |
          npm run build -- "$BINARY"
          "$BINARY" --version

      # Only this step runs in the container, since actions written in JavaScript do not run on Alpine for arm64.
      - name: Build on Alpine, and start the binary
        if: ${{ matrix.image }}
        env:
          IMAGE: ${{ matrix.image }}
        run: |
          in_alpine() { docker run --rm --volume "$PWD:/source" --workdir /source "$IMAGE" "$@"; }
          in_alpine npm run build -- "$BINARY"
          in_alpine "/source/$BINARY" --version

      - uses: actions/upload-artifact@v6
        with:
          name: binary-${{ matrix.platform }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: actions/download-artifact@v7
        with:
          pattern: binary-*
          merge-multiple: true
          path: dist/native
      - run: npm run release -- --native dist/native
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist/release
          if-no-files-found: error
