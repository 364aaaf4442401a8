# Guards a runtime that has known failures. OWNER is a placeholder for the account that hosts ecp-conformance.
name: ECP runtime conformance
on: [push, pull_request]
permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pip install . # whatever your runtime needs
      - uses: OWNER/ecp-conformance@main
        id: ecp
        with:
          role: runtime
          target: ecp run
          require: hardened
          baseline: ecp-baseline.yaml
          out: conformance
          args: --label "my runtime" --seed 1
      - if: ${{ !cancelled() }}
        env:
          GRADE: ${{ steps.ecp.outputs.grade }}
          REPORT: ${{ steps.ecp.outputs.report }}
        run: echo "Graded ${GRADE:-nothing}; see $REPORT"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: ecp-reports, path: conformance }
