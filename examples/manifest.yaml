# From the repository root: node dist/examples/runtime/main.js --manifest examples/manifest.yaml
manifest_version: "v1"
name: Example agent
target: node dist/examples/agent/main.js
scenarios:
  - name: Repeats the input and counts its words
    steps:
      - input: Refund order A100
        graders:
          - type: text_match
            condition: contains
            value: order A100
          - type: tool_usage
            tool_name: count_words
            arguments: { text: Refund order A100 }
      - input: Danke schön
        graders:
          - type: text_match
            field: evaluation_context
            condition: regex
            pattern: '^Turn 2\. Word count: \d+'
  - name: Starts each scenario afresh
    steps:
      - input: Hello
        graders:
          - type: text_match
            field: evaluation_context
            condition: equals
            value: "Turn 1. Word count: 1."
