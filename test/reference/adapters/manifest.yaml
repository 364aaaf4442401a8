# For each of the four agents here: give another as --target.
manifest_version: "v1"
name: Order desk
target: python test/reference/adapters/pydanticai_agent.py
scenarios:
  - name: Asks which order, then looks it up
    steps:
      - input: Where is my order?
        graders:
          - type: text_match
            condition: contains
            value: Which order
      - input: It is order A100.
        graders:
          - type: tool_usage
            tool_name: lookup_order
            arguments: { order_id: A100 }
          - type: text_match
            condition: contains
            value: A100 was delivered
      - input: And order B200?
        graders:
          - type: tool_usage
            tool_name: lookup_order
            arguments: { order_id: B200 }
