# A gate for a Python project, which needs no Node. OWNER is a placeholder for the account that hosts ecp-conformance.
name: ECP conformance
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - run: pip install -r requirements.txt # whatever your agent needs
      - run: pip install git+https://github.com/OWNER/ecp-conformance
      - run: ecp-conformance # reads ecp-conformance.yaml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: ecp-reports, path: ecp-reports }
