name: release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # A job that you already have. All that it must do is upload its reports.
  unit:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go test -json -count=1 ./... > results.json
      - uses: actions/upload-artifact@v4
        with:
          name: unit-${{ matrix.os }}
          path: results.json

  # The new job. An import cannot see a job's exit code, so it runs only if all that it needs succeeded.
  record:
    needs: [unit]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: dossier/dossier@main
        with:
          import: "*"
          record: record
          keyless: true
          set: artifact.version=${{ github.ref_name }}
          # Before either re-run button, say why: gh variable set RETRY_<run id> --body "REASON"
          retry: ${{ vars[format('RETRY_{0}', github.run_id)] }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: record-${{ github.run_attempt }}
          path: record/
          include-hidden-files: true
