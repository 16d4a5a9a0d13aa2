name: irlens
description: Checks LLZK and LLVM IR files, and annotates the findings.
branding:
  icon: search
  color: blue

inputs:
  paths:
    description: Files and folders to check, one to a line.
    default: .
  args:
    description: Further flags of `irlens check`, parted by spaces.
    default: ""
  sarif-file:
    description: If set, the findings are also written to this file as SARIF.
    default: ""
  fail:
    description: Whether errors and warnings fail the step. A wrong call or setting always does.
    default: "true"
  python:
    description: The interpreter to install irlens with; 3.11 or later.
    default: python3

runs:
  using: composite
  steps:
    - name: Install irlens
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/irlens"
        scripts=$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        "$RUNNER_TEMP/irlens/$scripts/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "IRLENS=$RUNNER_TEMP/irlens/$scripts/irlens" >> "$GITHUB_ENV"
    # Inputs reach the script through its environment, so that they are never read as shell code.
    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        FAIL: ${{ inputs.fail }}
      run: |
        read -rd '' -a words <<< "$ARGS" || true
        words+=(--)
        while read -r path; do [ -z "$path" ] || words+=("$path"); done <<< "$PATHS"
        status=0
        "$IRLENS" check --format github "${words[@]}" || status=$?
        if [ -n "$SARIF_FILE" ] && [ "$status" -le 1 ]; then
          "$IRLENS" check --format sarif "${words[@]}" > "$SARIF_FILE" || [ $? -eq 1 ]
        fi
        [ "$status" -eq 1 ] && [ "$FAIL" != true ] || exit "$status"
