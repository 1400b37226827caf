name: tlatrace
description: Check that logs are behaviours of a TLA+ spec, and annotate the log and the spec where they are not.
branding:
  icon: check-circle
  color: green
inputs:
  spec:
    description: The spec's .tla file.
    required: true
  logs:
    description: Files, folders or glob patterns, one to a line.
    required: true
  config:
    description: A TLC .cfg. By default, the one beside the spec.
  shard:
    description: K/N, to check one part of the logs.
  reports:
    description: FORMAT=FILE, one to a line.
  args:
    description: More arguments for `tlatrace check`, one to a line. No shell reads them.
  binary:
    description: A tlatrace binary to use. By default, one is built with the runner's cargo.
runs:
  using: composite
  steps:
    # Inputs travel as environment variables, so their text is never part of a script.
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action/run"'
      env:
        INPUT_SPEC: ${{ inputs.spec }}
        INPUT_LOGS: ${{ inputs.logs }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BINARY: ${{ inputs.binary }}
