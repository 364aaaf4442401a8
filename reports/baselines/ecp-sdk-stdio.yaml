# What an agent on ecp-sdk 0.10.0 fails over stdio. Written by `npm run reports`.
baseline_version: 1
known:
  - check: jsonrpc/parse-error
    transport: stdio
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - wrong-code
  - check: jsonrpc/invalid-request
    transport: stdio
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - unexpected-result
      - wrong-code
  - check: id/any-number
    transport: stdio
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - invalid-json
  - check: json/nan
    transport: stdio
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - wrong-code
  - check: notification/no-reply
    transport: stdio
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - extra-reply
  - check: params/invalid-code
    transport: stdio
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - unexpected-result
      - wrong-code
supported:
  stdio:
    - version-negotiation
