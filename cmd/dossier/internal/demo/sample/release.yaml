illustrative: true
identity:
  source.commit: 9505cacb7c710ed17125fcc6cb3669e8ddca6c8c
  source.tree: dc9c5edb8b2d479e697b4b0b8ab874f32b325138
  hermes.commit: 850f9ef8d53cf476852c69f1bb5018af1fe3b849
  hermes.tree: 712dd58e22b0bca040fc9250038f84827f85593a
  artifact.component: aip-host-hermes-agent
  artifact.version: 2.1.0
  source.lockfile_digest: sha256:0c030586945fe504b604ecc2e875c38ede400cd5cd73da9730302162e6b02c6f
  harness.source_digest: sha256:49f756463ad9dcfb9b6ade54d7d6f15476e7214f46a65b4b0c55d46845b12f70
  harness.runner_image: sha256:527aa9f431539da8e151d5434d1d5e611d973f601d8e970790882624554146b0
  runtime.engine: docker 28.1
  runtime.databases: PostgreSQL 17.5
  runtime.trust_policy_digest: sha256:f796e2f28ae5811737ccb8233f34e09f8bb75d2511a135543d1ca37be0199a1d
  runtime.topology: two gateways, one database
  run.operator: ci
  run.started: 2026-12-01T10:00:00Z
  run.finished: 2026-12-01T12:00:00Z
claim:
  scope: The standalone connector host.
  limits: [Nothing was observed in production or at scale.]
historical:
  - {gate: q5, path: history/2026-07-11.md, why: It used another artifact and has no record of cleanup.}
decisions:
  "*": {scope: The contract as admitted., limitation: Behaviour only where a gate covers it., owner: Connector team}
