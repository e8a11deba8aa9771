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

# Each is a leg of the gate "proof".
success_proof: [live-state, runtime-identity, negative-boundaries]

# The only grounds for --blocked.
real_blockers: [authority, credentials, permission, irreversible-ambiguity, product-defect]

execution_policy:
  - Look at the live state before each step.
  - After a failure, write the note and change something before trying again.
