name: hollow
description: Fail a change whose tests run the code but check nothing.
branding:
  icon: check-circle
  color: gray-dark

inputs:
  test-cmd:
    description: The test command, where the configuration has none.
    default: ""
  base:
    description: The ref to compare with. By default the pull request's base, or else the trunk.
    default: ""
  args:
    description: More arguments for `hollow check`, split at white space.
    default: ""
  working-directory:
    description: The project's folder.
    default: .

outputs:
  verdict:
    description: pass, fail, or error where hollow could not judge.
    value: ${{ steps.check.outputs.verdict }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    # hollow gets a Python of its own, and the tests keep theirs.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        update-environment: false

    - id: install
      shell: bash
      env:
        HOLLOW_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$HOLLOW_PYTHON" -m venv "$RUNNER_TEMP/hollow"
        "$RUNNER_TEMP/hollow/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - id: history
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        TRUNK: ${{ github.event.repository.default_branch }}
      run: |
        head=$(git rev-parse HEAD)
        if [[ $GITHUB_EVENT_NAME == pull_request_target && $head == "$GITHUB_SHA" ]]; then
          echo "::error::This checkout holds the base, not the change. Run hollow on pull_request."
          exit 1
        fi
        if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
          git fetch --quiet --no-tags --unshallow origin "$head" '+refs/heads/*:refs/remotes/origin/*' ||
            echo "::warning::Could not fetch the history. Check out with fetch-depth: 0."
        fi
        if git show-ref --quiet --verify "refs/remotes/origin/$TRUNK"; then
          git remote set-head origin "$TRUNK"
        fi
        # A push to the trunk is judged against what the trunk was before it.
        if [[ -z $BASE && $GITHUB_REF == "refs/heads/$TRUNK" && $BEFORE =~ [^0] ]]; then
          git cat-file -e "$BEFORE" 2>/dev/null || git fetch --quiet --no-tags origin "$BEFORE"
          BASE=$BEFORE
        fi
        echo "base=${BASE//$'\n'/}" >>"$GITHUB_OUTPUT"

    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        HOLLOW_ARGS: ${{ inputs.args }}
        HOLLOW_BASE: ${{ steps.history.outputs.base }}
        HOLLOW_TEST_CMD: ${{ inputs.test-cmd }}
      run: |
        report=$(mktemp -d "$RUNNER_TEMP/hollow-report.XXXXXX")/hollow.json
        read -r -d '' -a words <<<"--trust-base $HOLLOW_ARGS" || true
        if [[ -n $HOLLOW_BASE ]]; then words+=(--base "$HOLLOW_BASE"); fi
        if [[ -n $HOLLOW_TEST_CMD ]]; then words+=(--test-cmd "$HOLLOW_TEST_CMD"); fi
        status=0
        "$RUNNER_TEMP/hollow/bin/hollow" check --report "json:$report" "${words[@]}" || status=$?
        case $status in
          0) verdict=pass ;;
          2) verdict=fail ;;
          *) verdict=error ;;
        esac
        printf 'verdict=%s\nreport=%s\n' "$verdict" "$report" >>"$GITHUB_OUTPUT"
        exit "$status"
