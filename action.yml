name: revgen diff
description: Fail a change that breaks a schema, annotate its lines, and write a job summary.
inputs:
  config:
    description: The revgen.toml. With `schema`, it is read only if given.
    default: ""
  schema:
    description: A schema file, folder or glob, to compare without a config.
    default: ""
  against:
    description: The commit to compare with. It is fetched if the checkout lacks it.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  baseline:
    description: A file of accepted changes.
    default: ""
  args:
    description: More options for `revgen diff`, separated by spaces, such as `--compatibility backward`.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install revgen
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/revgen"
        "$RUNNER_TEMP/revgen/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Compare
      shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        SCHEMA: ${{ inputs.schema }}
        AGAINST: ${{ inputs.against }}
        BASELINE: ${{ inputs.baseline }}
        ARGS: ${{ inputs.args }}
      run: |
        against=${AGAINST:?This event has no base commit: set the input called against.}
        if ! git rev-parse --verify --quiet --end-of-options "$against^{commit}" >/dev/null; then
          git fetch --quiet --depth=1 --end-of-options origin "$against"
          against=$(git rev-parse FETCH_HEAD)
        fi
        read -r -d '' -a options <<<"$ARGS" || true
        if [ -n "$CONFIG" ]; then options+=(--config "$CONFIG"); fi
        if [ -n "$BASELINE" ]; then options+=(--baseline "$BASELINE"); fi
        if [ -n "$SCHEMA" ]; then options+=("$against:$SCHEMA" "$SCHEMA"); else options+=(--against "$against"); fi
        revgen=$RUNNER_TEMP/revgen/bin/revgen
        "$revgen" diff --format markdown "${options[@]}" >>"$GITHUB_STEP_SUMMARY" || [ $? -eq 1 ]
        "$revgen" diff --format github "${options[@]}"
