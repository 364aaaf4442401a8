# Known failures of ecp-conformance. Give each a reason; with flaky: true it may pass or fail.
baseline_version: 1
known:
  - check: jsonrpc/parse-error
    transport: stdio
    reason: Größer als gedacht.
    flaky: false
