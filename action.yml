name: dossier
description: Install dossier and, if asked, build a signed qualification record from the artifacts of earlier jobs.
branding:
  icon: file-text
  color: gray-dark

inputs:
  record:
    description: The folder to write the record to. Without it the action only installs dossier.
    default: ""
  dir:
    description: The folder that holds campaign.yaml and evidence/.
    default: .
  import:
    description: A pattern of workflow artifacts, such as *, that jobs uploaded without dossier. Each becomes a gate or a leg.
    default: ""
  retry:
    description: With import, why the workflow was run again.
    default: ""
  artifacts:
    description: A pattern of workflow artifacts, such as evidence-*, that hold the evidence/ of `dossier run`.
    default: ""
  key:
    description: The private key that signs the record, as PEM. Pass a secret.
    default: ""
  keyless:
    description: "true signs as this workflow, through Sigstore's public services and their public log. The job needs id-token: write."
    default: "false"
  fulcio-url:
    description: With keyless, the certificate authority.
    default: https://fulcio.sigstore.dev
  rekor-url:
    description: With keyless, the transparency log.
    default: https://rekor.sigstore.dev
  unsigned:
    description: true allows a record with no signature when there is no key, as in a pull request from a fork.
    default: "false"
  set:
    description: Identity values to declare, one NAME=VALUE a line.
    default: ""
  junit:
    description: A file to write the verdict to as JUnit XML.
    default: ""
  badge:
    description: A file to write the badge to as SVG.
    default: ""

outputs:
  result:
    description: passed, failed, blocked, not_run or historical.
    value: ${{ steps.build.outputs.result }}
  evidence-root:
    description: The digest that names the record's evidence.
    value: ${{ steps.build.outputs.evidence-root }}

runs:
  using: composite
  steps:
    # Built from the action's own checkout, so the ref in `uses:` pins the tool too.
    - name: Install dossier
      shell: bash
      run: |
        command -v go > /dev/null || { echo "::error::dossier needs Go to install; add actions/setup-go before this step"; exit 2; }
        bin="$RUNNER_TEMP/dossier-bin"
        mkdir -p "$bin"
        env -u GOOS -u GOARCH -u GOFLAGS GOWORK=off GOTOOLCHAIN=auto CGO_ENABLED=0 \
          go build -C "$GITHUB_ACTION_PATH" -trimpath -o "$bin/" ./cmd/dossier
        echo "$bin" >> "$GITHUB_PATH"

    - name: Merge the evidence
      if: inputs.artifacts != ''
      uses: actions/download-artifact@v5
      with:
        pattern: ${{ inputs.artifacts }}
        path: ${{ inputs.dir }}/evidence
        merge-multiple: true

    # Later versions leave out the folder, and so the name, of an artifact that is the only one.
    - name: Download the artifacts
      if: inputs.import != ''
      uses: actions/download-artifact@v4
      with:
        pattern: ${{ inputs.import }}
        path: ${{ runner.temp }}/dossier-downloads

    - name: Import the artifacts
      if: inputs.import != ''
      shell: bash
      env:
        INPUT_DIR: ${{ inputs.dir }}
        INPUT_RETRY: ${{ inputs.retry }}
      run: |
        mkdir -p "$RUNNER_TEMP/dossier-downloads"
        dossier import "$RUNNER_TEMP/dossier-downloads" --dir "$INPUT_DIR" --retry "$INPUT_RETRY"
        rm -rf "$RUNNER_TEMP/dossier-downloads"
        if [ ! -e "$INPUT_DIR/campaign.yaml" ]; then
          dossier init "$INPUT_DIR"
          echo "::warning::There is no campaign.yaml, so one was inferred. Commit the record's data/campaign.yaml, and a job or test that goes missing will be noticed."
        fi

    - name: Build the record
      id: build
      if: inputs.record != ''
      shell: bash
      env:
        INPUT_DIR: ${{ inputs.dir }}
        INPUT_RECORD: ${{ inputs.record }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_KEYLESS: ${{ inputs.keyless }}
        INPUT_FULCIO_URL: ${{ inputs.fulcio-url }}
        INPUT_REKOR_URL: ${{ inputs.rekor-url }}
        INPUT_UNSIGNED: ${{ inputs.unsigned }}
        INPUT_SET: ${{ inputs.set }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_BADGE: ${{ inputs.badge }}
      run: |
        args=("$INPUT_DIR" -o "$INPUT_RECORD")
        if [ -z "$INPUT_KEY" ] && [ "${INPUT_KEYLESS:-}" != true ] && [ "${INPUT_UNSIGNED:-}" != true ]; then
          echo "::error::There is no key: the secret is not set, is misspelt, or is withheld from a fork. Pass key or keyless: true; for a record with no signature, unsigned: true."
          exit 2
        fi
        [ -z "$INPUT_KEY" ] || args+=(--key env://INPUT_KEY)
        [ "${INPUT_KEYLESS:-}" != true ] || args+=(--fulcio-url "$INPUT_FULCIO_URL" --rekor-url "$INPUT_REKOR_URL")
        [ -z "$INPUT_JUNIT" ] || args+=(--junit "$INPUT_JUNIT")
        [ -z "$INPUT_BADGE" ] || args+=(--badge "$INPUT_BADGE")
        while read -r value; do
          [ -z "$value" ] || args+=(--set "$value")
        done <<< "$INPUT_SET"
        dossier build "${args[@]}"
