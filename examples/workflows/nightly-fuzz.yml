# Four fuzzers, with new seeds each night. OWNER is a placeholder for the account that hosts ecp-conformance.
name: ECP fuzzing
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - run: pip install -r requirements.txt # whatever your agent needs
      - uses: OWNER/ecp-conformance@main
        with:
          mode: fuzz
          # Use --stubbed only if the agent's model and tools are stubs, since it lifts the cap of 200 steps.
          target: python agent.py --fake-model
          args: --stubbed --time 600 --seed ${{ github.run_number }}${{ matrix.shard }}
      - uses: actions/upload-artifact@v4
        if: ${{ failure() }}
        with: { name: "ecp-fuzz-${{ matrix.shard }}", path: ecp-reports }
