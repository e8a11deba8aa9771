name: release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  unit:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - uses: dossier/dossier@main
      - run: dossier run --gate unit --leg "$LEG" --retry "$RETRY" -- go test -json -count=1 ./...
        env:
          LEG: ${{ matrix.os }}
          # Before either re-run button, say why: gh variable set RETRY_<run id> --body "REASON"
          RETRY: ${{ vars[format('RETRY_{0}', github.run_id)] }}
      # A failed attempt is evidence too. With the attempt number, "Re-run failed jobs" keeps it.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: evidence-unit-${{ matrix.os }}-${{ github.run_attempt }}
          path: evidence/
          include-hidden-files: true

  record:
    needs: unit
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    outputs:
      result: ${{ steps.dossier.outputs.result }}
    steps:
      - uses: actions/checkout@v5
      - uses: dossier/dossier@main
        id: dossier
        with:
          artifacts: evidence-*
          record: record
          key: ${{ secrets.DOSSIER_KEY }}
          set: source.commit=${{ github.sha }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: record-${{ github.run_attempt }}
          path: record/
          include-hidden-files: true
