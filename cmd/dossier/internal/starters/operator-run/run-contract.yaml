# The bounds of this run. `dossier run` refuses to start until the empty parts are filled in, saves
# this file with every attempt, and refuses again if it changes afterwards.

# The end state to reach, in a sentence.
objective: ""

# The exact resources that commands may change. A command names those that it does with --mutates.
allowed_mutations: []

forbidden:
  - contacting customers
  - actions that nobody approved
  - changes to unrelated workspaces

# Each is a leg of the gate "proof". Use your own words, as long as they hold those of the leg.
success_proof: [live-state, runtime-identity, negative-boundaries]

# The only grounds for --blocked; the same goes for their wording.
real_blockers: [authority, credentials, permission, irreversible-ambiguity, product-defect]

execution_policy:
  - Look at the live state before each step.
  - After a failure, write the note and change something before trying again.

# Each of these that you fill in must then be shown; campaign.yaml says how. The claim states the others as gaps.
# lifecycle_owners: [PROCESS]     # must be seen idle right before each change
# reloads: [RESOURCE]             # may change only after their configuration was read back
# packages: {NAME@VERSION: {integrity: sha512-…, git_head: COMMIT}}
# pinned: {PATH: SHA256}          # files that must come through unchanged
