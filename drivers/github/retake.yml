# An example for .github/workflows/. Change RETAKE_SOURCE, and the step that builds your test.
name: retake

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # What pip installs: a folder, or a git URL with a commit. Pin it, so that a new retake can't
  # fail an old commit of yours.
  RETAKE_SOURCE: ./third_party/retake
  PACKAGES: pkg-config libuv1-dev libsqlite3-dev libdw-dev libxxhash-dev libpng-dev
  RUNS: 100000 # Over all the shards.

jobs:
  wheel:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
      - name: Build retake once
        run: |
          sudo apt-get update && sudo apt-get install -y $PACKAGES
          python3 -m pip wheel --no-deps --wheel-dir wheel "$RETAKE_SOURCE"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: wheel

  test:
    needs: wheel
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
      - uses: actions/download-artifact@v4
        with:
          name: wheel
          path: wheel
      - name: Install retake
        run: |
          sudo apt-get update && sudo apt-get install -y $PACKAGES
          python3 -m venv "$RUNNER_TEMP/retake"
          "$RUNNER_TEMP/retake/bin/pip" install --no-deps wheel/*.whl
          echo "$RUNNER_TEMP/retake/bin" >> "$GITHUB_PATH"
      - name: Build the test
        run: |
          mkdir -p results
          retake cc -O2 -pthread tests/game_test.c -o game_test
      - name: Check the scenarios against their goldens
        run: >
          retake check --shard "$SHARD/$SHARDS"
          --junit "results/check-$SHARD.xml" --db "results/check-$SHARD.db"
      - name: Search the test's schedules
        if: ${{ !cancelled() }}
        run: >
          retake explore --runs "$RUNS" --shard "$SHARD/$SHARDS"
          --db "results/search-$SHARD.db" -- ./game_test
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.shard }}
          path: results

  failures:
    needs: test
    if: ${{ !cancelled() && needs.test.result == 'failure' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wheel
          path: wheel
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          merge-multiple: true
          path: results
      - name: Install retake
        run: |
          sudo apt-get update && sudo apt-get install -y $PACKAGES
          python3 -m venv "$RUNNER_TEMP/retake"
          "$RUNNER_TEMP/retake/bin/pip" install --no-deps wheel/*.whl
          echo "$RUNNER_TEMP/retake/bin" >> "$GITHUB_PATH"
      - name: Join the recordings
        run: |
          # A failed build records nothing.
          compgen -G 'results/*.db' || exit 0
          retake merge failures/all.db results/*.db
          retake show failures/all.db --format html -o failures/timeline.html
      - uses: actions/upload-artifact@v4
        with:
          name: failures
          path: failures
          if-no-files-found: ignore
