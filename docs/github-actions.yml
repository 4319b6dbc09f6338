# Copy to .github/workflows/cverify.yml, beside a cverify.toml at the repository's root.
# Set the repository variables CVERIFY_GIT and CVERIFY_REV to cverify's Git address and a commit of it.
name: cverify

on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read # The upload of SARIF needs it in a private repository.
  contents: read
  security-events: write

jobs:
  verify:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4

      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/cverify
          key: cverify-${{ vars.CVERIFY_REV }}

      - name: Build cverify
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          CVERIFY_GIT: ${{ vars.CVERIFY_GIT }}
          CVERIFY_REV: ${{ vars.CVERIFY_REV }}
        run: |
          git clone "$CVERIFY_GIT" "$RUNNER_TEMP/cverify"
          git -C "$RUNNER_TEMP/cverify" checkout "$CVERIFY_REV"
          make -C "$RUNNER_TEMP/cverify" install PREFIX="$HOME/cverify"

      # Saved now, since a violated check fails the job.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/cverify
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Verify
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: ~/cverify/bin/cverify run --shard "$SHARD" --format sarif --output all.sarif

      - name: Keep the results that need attention
        if: ${{ !cancelled() && hashFiles('all.sarif') != '' }}
        run: jq '.runs[].results |= map(select(.kind != "pass" and .suppressions == null))' all.sarif >alerts.sarif

      - if: ${{ !cancelled() && hashFiles('alerts.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: alerts.sarif
          category: cverify-${{ matrix.shard }}
