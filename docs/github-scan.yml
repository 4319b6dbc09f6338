# Scans a tree on four machines and merges the shards. Copy to .github/workflows/.
# The repository variable CVERIFY_IMAGE names a container with cverify and with what the tree's configuration needs.
name: cverify scan

on:
  schedule:
    - cron: 0 2 * * *

permissions:
  contents: read

jobs:
  scan:
    runs-on: ubuntu-24.04
    container: ${{ vars.CVERIFY_IMAGE }}
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: cverify-cache
          key: cverify-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: cverify-${{ matrix.shard }}-
      - run: make compile_commands.json
      # Findings are for the merge to judge.
      - run: |
          mkdir -p scan
          cverify scan . --shard "$SHARD/$SHARDS" --cache cverify-cache --report scan \
            --format json --output "scan/$SHARD.json" || test -s "scan/$SHARD.json"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: scan

  merge:
    needs: scan
    runs-on: ubuntu-24.04
    container: ${{ vars.CVERIFY_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: scan
      - run: cverify merge scan/*.json --report scan --baseline cverify-baseline.txt
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: scan
