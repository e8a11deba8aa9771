# What a release of dossier must show. .ci/qualify records the gates and builds the record.
dossier: 1
name: dossier
title: dossier, qualified by itself
identity:
  source.commit: git
  artifact.archive: digest
secrets:
  on_find: redact # the tests of the secret scan print made-up secrets
requirements: {path: requirements.md, required: true}
frameworks: [ssdf]
gates:
  - id: tests
    title: Tests
    level: conformant
    proves: The test suite passes on Linux under the race detector.
    cannot_prove: Behaviour on macOS or Windows, or against the public Sigstore services.
    binds: [source.commit]
    files:
      results: {path: tests/output.log, format: gotest}
    require:
      count: 1000
      cases:
        - "*/report.TestSpoiledEvidenceNeverPasses"
        - "*/cmd/dossier.TestScripts"

  - id: lint
    title: Lint
    level: implemented
    proves: golangci-lint finds nothing in the code or its tests.
    binds: [source.commit]

  - id: archive
    title: Release archive
    level: conformant
    proves: The binary in the Linux archive builds, signs and verifies a record outside the checkout.
    cannot_prove: That the archives for other platforms run; they are only compiled.
    binds: [source.commit, artifact.archive]
    files:
      sums: {path: archive/**/checksums.txt, format: checksums}
      log: {path: archive/output.log, format: text}
    checks:
      - id: listed
        title: checksums.txt lists the archive that was tried
        expr: sums[0].exists(name, digest, digest == identity['artifact.archive'])
      - id: main-job
        title: The unpacked binary verified its own demo
        expr: "log.text.contains('Result: passed')"

  - id: sbom
    title: Inventory
    level: implemented
    proves: The modules that are linked into the binary of that archive.
    binds: [artifact.archive]
    files:
      sbom: {path: sbom/output.log, format: spdx}
    checks:
      - id: modules
        title: The inventory has the expression and signing libraries
        expr: "sets.contains(sbom.packages.map(p, p.name), ['cel.dev/cel-go', 'github.com/sigstore/sigstore'])"
