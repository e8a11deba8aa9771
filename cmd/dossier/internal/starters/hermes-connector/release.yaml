# The source under review. A commit identifies no image and no run: the gates must show those.
identity:
  source.commit: 97be86e9efedf07ecf1783b03800f683f107fb04
  source.tree: 2d83a382a312c601ecbbf5ed03f8af2b0218bdae
  hermes.commit: 7426c09beee73bdff94d916015bac71384f6bc92
  hermes.tree: 583423a976e761d3f076d2cf7f7859c13e40cc29
  artifact.component: aip-host-hermes-agent
  # No gate's file states these. Declare them here, or with --set.
  # source.lockfile_digest: sha256:…
  # harness.source_digest: sha256:…
  # harness.runner_image: sha256:…
  # runtime.engine: docker 28.1
  # runtime.databases: PostgreSQL 17.5
  # runtime.trust_policy_digest: sha256:…
  # runtime.topology: two gateways, one host a product, one shared database
  # run.operator: …
  # run.started: 2027-01-01T10:00:00Z
  # run.finished: 2027-01-01T12:00:00Z

claim:
  scope: The standalone connector host, in the topology on record.
  limits: [Nothing was observed in production or at scale.]
  # A gate that needs a provider may be left out only by saying so:
  # exclude: {q5: No provider account was available.}

# The live result of 11 July 2026 is of another artifact. If you keep it, keep it as history:
# historical:
#   - {gate: q5, path: history/2026-07-11.md, why: It used another artifact and has no record of cleanup.}

# The review decision on the coverage rows:
# decisions:
#   "*": {scope: The contract as admitted., limitation: Behaviour only where a gate covers it., owner: …}
