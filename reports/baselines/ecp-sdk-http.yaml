# What an agent on ecp-sdk 0.10.0 fails over http. Written by `npm run reports`.
baseline_version: 1
known:
  - check: jsonrpc/invalid-request
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - unexpected-result
      - wrong-code
  - check: id/any-number
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - invalid-json
  - check: json/nan
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - wrong-code
  - check: notification/no-reply
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - extra-reply
  - check: params/invalid-code
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - unexpected-result
      - wrong-code
  - check: batch/empty
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - no-reply
  - check: http/notification-accepted
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - http-status
  - check: http/response-accepted
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - http-status
  - check: http/chunked-body-old-server
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
    causes:
      - wrong-code
  - check: state/initialize-clears
    transport: http
    reason: A fault of ecp-sdk 0.10.0 that shows only in some agents; see docs/findings.md in ecp-conformance.
    flaky: true
    causes:
      - kept-state
supported:
  http:
    - version-negotiation
