name: ECP conformance
description: Test an agent or a runtime against the Evaluation Context Protocol.
branding:
  icon: check-circle
  color: green

inputs:
  target:
    description: The command or URL to test. It may be left out if the config file names it, or if `start` prints its URL.
  role:
    description: agent (the default) or runtime.
  start:
    description: A command that starts an HTTP agent.
  require:
    description: The grade needed to pass. core, strict (the default) or hardened.
  baseline:
    description: A file of known failures.
  out:
    description: The folder for the reports. The default is ecp-reports.
  config:
    description: A file of options, which the other inputs override. The default is ecp-conformance.yaml, if it exists.
  mode:
    description: suite or fuzz. Fuzzing sends an agent at most 200 steps, unless `args` has --stubbed or --max-steps.
    default: suite
  args:
    description: More options. Quotes group words as in a shell, and nothing is expanded.
  working-directory:
    description: Where the target runs, and what the paths above are relative to.
    default: .

outputs:
  grade:
    description: hardened, strict, core or none. Empty if the run was incomplete or not graded.
    value: ${{ steps.test.outputs.grade }}
  report:
    description: The absolute path of report.json. Empty if none was written.
    value: ${{ steps.test.outputs.report }}

runs:
  using: composite
  steps:
    # There is no setup-node here, since it would also change the Node that the target runs on.
    - name: Build ecp-conformance
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if [ ! -f dist/bin/ecp-conformance.cjs ]; then
          npm ci --omit=dev --ignore-scripts --no-audit --no-fund
          npm run build
        fi

    - name: Test the target
      id: test
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_PATH: ${{ github.action_path }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_ROLE: ${{ inputs.role }}
        INPUT_START: ${{ inputs.start }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        case "$INPUT_MODE" in
          suite) args=() ;;
          fuzz) args=(fuzz) ;;
          *) echo "::error::The input 'mode' must be suite or fuzz."; exit 2 ;;
        esac
        option() { if [ -n "$2" ]; then args+=("--$1=$2"); fi; }
        option target "$INPUT_TARGET"
        option role "$INPUT_ROLE"
        option start "$INPUT_START"
        option require "$INPUT_REQUIRE"
        option baseline "$INPUT_BASELINE"
        option out "$INPUT_OUT"
        option config "$INPUT_CONFIG"

        # xargs splits words and honours quotes, but runs and expands nothing.
        if ! words=$(xargs printf '%s\n' <<<"$INPUT_ARGS"); then
          echo "::error::The input 'args' has a quote that is not closed."; exit 2
        fi
        if [ -n "$words" ]; then
          while IFS= read -r word; do args+=("$word"); done <<<"$words"
        fi

        # The command sets this step's outputs.
        node "$ACTION_PATH/dist/bin/ecp-conformance.cjs" "${args[@]}"
