# What an agent on ecp-sdk 0.10.0 fails over http. Written by `npm run reports`.
baseline_version: 1
known:
  - check: jsonrpc/invalid-request
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
  - check: id/any-number
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
  - check: json/nan
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
  - check: notification/no-reply
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
  - check: params/invalid-code
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
  - check: batch/empty
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
  - check: http/notification-accepted
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
  - check: http/response-accepted
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
  - check: http/chunked-body-old-server
    transport: http
    reason: A fault of ecp-sdk 0.10.0; see docs/findings.md in ecp-conformance.
    flaky: false
