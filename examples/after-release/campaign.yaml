dossier: 1
name: clock
identity: {artifact.image: digest, artifact.version: text}
gates:
  - id: test
    waivable: true
    files: {results: {path: junit.xml}}
  - id: supply
    files: {scan: {path: scan.json}}
    vulnerabilities: {fail_on: high}
