# Holds an operator's work on a live system to the contract in run-contract.yaml.
#
#   dossier run --gate preflight -- find PRIVATE_FOLDER… -printf '%m %y %u %p\n'
#   dossier run --gate operate --mutates RESOURCE -- COMMAND          (once for each step)
#   dossier run --gate proof --leg live-state -- COMMAND              (and the two other legs)
#
# After a failure the next step takes --surface, --condition, --diagnosis, --recovery and --proof.
dossier: 1
name: operator-run
title: Operator run

identity:
  run.contract: digest
  run.last_step: time
  runtime.identity: text # state it with --observe runtime.identity=… on the leg of that name

gates:
  - id: preflight
    title: Private files
    proves: That the folders and files listed are private to one user, who is not root.
    cannot_prove: Anything about paths that were not listed.
    retries: disclose
    binds: [run.contract]
    files:
      contract: &contract
        path: preflight/run-contract.yaml
        format: yaml
        identity: {run.contract: "sha256('contract')"}
      listing: {path: preflight/output.log, format: text, about: "One line for each path: mode, type, owner and name."}
    checks:
      - &contract-first
        id: contract-first
        title: The same contract was saved before every command
        expr: size(receipts) > 0 && receipts.all(r, r.contract == sha256('contract'))
      - &inside-contract
        id: inside-contract
        title: Every change was to a resource that the contract allows
        expr: >-
          receipts.map(r, r.mutates).flatten().filter(resource, !(resource in contract.allowed_mutations) || resource in contract.forbidden) == []
      - &failures-noted
        id: failures-noted
        title: Each failure was accounted for before the next command
        expr: >-
          receipts.all(i, r, i == 0 || receipts[i - 1].passed || receipts[i - 1].blocked != '' || r.blocked != ''
            || r.note != null && r.note.all(_, text, text.trim() != ''))
      - &no-unchanged-retry
        id: no-unchanged-retry
        title: No failed command was repeated with the same recovery
        expr: >-
          receipts.all(i, r, i == 0 || receipts[i - 1].passed || receipts[i - 1].blocked != '' || r.blocked != '' || r.command != receipts[i - 1].command
            || r.note != null && (receipts[i - 1].note == null || r.note.recovery != receipts[i - 1].note.recovery))
      - &real-blocker
        id: real-blocker
        title: Any blocker is one that the contract counts as real
        expr: receipts.all(r, r.blocked == '' || r.blocked in contract.real_blockers)
      - id: private-modes
        title: Folders have mode 0700 and files 0600
        expr: >-
          listing.text.trim() != '' && listing.lines.filter(line, line.trim() != '' && !line.matches('^0?(700 d|[46]00 f) ')) == []
      - id: one-owner
        title: One user owns them all, and it is not root
        expr: >-
          cel.bind(owners, listing.lines.filter(line, size(line.split(' ')) > 3).map(line, line.split(' ')[2]).distinct(),
            size(owners) == 1 && !(owners[0] in ['root', '0']))

  - id: operate
    title: The operation
    proves: That each step ran under the contract, and each failure was diagnosed before the next.
    cannot_prove: That a command changed only what --mutates says, or that nothing was run outside dossier.
    retries: disclose
    binds: [run.contract]
    files:
      contract:
        path: operate/run-contract.yaml
        format: yaml
        identity: {run.contract: "sha256('contract')", run.last_step: receipt.finished}
    checks:
      - *contract-first
      - *inside-contract
      - *failures-noted
      - *no-unchanged-retry
      - *real-blocker
      - id: contract-complete
        title: The contract states an objective, its bounds and its proofs
        expr: >-
          ['objective', 'forbidden', 'success_proof', 'real_blockers', 'execution_policy'].all(part, size(contract[part]) > 0)

  - id: proof
    title: Proof of the end state
    level: production-observed
    proves: The live state, the identity of what is running, and that what must be refused is refused.
    cannot_prove: That the state will last.
    legs: [live-state, runtime-identity, negative-boundaries]
    retries: disclose
    binds: [run.contract]
    files:
      contract: {<<: *contract, path: "proof/{leg}/run-contract.yaml"}
      observed: {path: "proof/{leg}/output.log", format: text}
    checks:
      - *contract-first
      - *failures-noted
      - *no-unchanged-retry
      - *real-blocker
      - id: contracted-proofs
        title: The contract asks for no proof that this gate lacks
        expr: sets.contains(['live-state', 'runtime-identity', 'negative-boundaries'], contract.success_proof)
      - {id: observed, title: The proof shows what it saw, expr: "observed.text.trim() != ''"}
      - {id: read-only, title: The proof changed nothing, expr: "receipts.all(r, size(r.mutates) == 0)"}
      - id: after-the-work
        title: The proof was taken after the last step
        expr: time(receipt.started) >= time(identity['run.last_step'])
