manifest_version: v1
name: refund
target: "-"
scenarios:
  - name: Refund
    steps:
      - input: Refund 25 dollars
      - input: "Yes"
