# A gate and a badge. OWNER is a placeholder for the account that hosts ecp-conformance.
name: ECP conformance
on:
  push:
    branches: [main]
  pull_request:

jobs:
  conformance:
    runs-on: ubuntu-latest
    permissions:
      contents: write # to publish the badge
    steps:
      - uses: actions/checkout@v4
      - run: pip install -r requirements.txt # whatever your agent needs
      - uses: OWNER/ecp-conformance@main
        with: { target: python agent.py }
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: ecp-reports, path: ecp-reports }
      - run: mkdir ecp-badge && cp ecp-reports/badge.svg ecp-reports/badge.json ecp-badge
        if: ${{ !cancelled() }}
      - uses: peaceiris/actions-gh-pages@v4
        if: ${{ !cancelled() && github.ref == 'refs/heads/main' }}
        with:
          github_token: ${{ github.token }}
          publish_dir: ecp-badge
          publish_branch: ecp-badge
