# Copy this to .github/workflows/ in a repository that has a self-hosted runner with a GPU and gemmfuzz installed.
# These actions need version 2.327.1 of the runner or later.
name: gemmfuzz
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: gemmfuzz
jobs:
  night:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 60
    steps:
      # The corpus and its kept coverage go from each night to the next, red or green.
      - uses: actions/cache/restore@v6
        with:
          path: gemmfuzz-corpus
          key: gemmfuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: gemmfuzz-corpus-
      - run: gemmfuzz fuzz --time 30m --report report
      - if: always()
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/cache/save@v6
        with:
          path: gemmfuzz-corpus
          key: gemmfuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: gemmfuzz-report
          path: report
