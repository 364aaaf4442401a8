"""The conformance suite for the Evaluation Context Protocol, as a command and a pytest fixture."""
