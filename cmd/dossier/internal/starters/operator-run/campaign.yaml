# Holds an operator's work on a live system to the contract in run-contract.yaml.
#
#   dossier run --gate preflight -- find PRIVATE_FOLDER… -printf '%m %y %u %p\n'
#   dossier run --gate operate --mutates RESOURCE -- COMMAND          (once for each step)
#   dossier run --gate proof --leg live-state -- COMMAND              (and the two other legs)
#
# After a failure the next step takes --surface, --condition, --diagnosis, --recovery and --proof.
#
# What the contract's last four keys ask for is recorded as steps of "operate", with --collect FILE:
#   idle.txt       ps -eo pid,args | grep -E 'OWNER|OWNER' | grep -v grep; it must list nothing, right before each change
#   config.txt     sha256sum INTENDED LIVE; before a reload, in the same step as idle.txt or the one before
#   packages.json  npm view SPEC --json --registry URL, joined by `jq -s` for several; before the first change
#   pinned.txt     sha256sum PATH…; after the last change
dossier: 1
name: operator-run
title: Operator run

identity:
  run.contract: digest
  run.first_change: time
  run.last_change: time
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
        title: No command was tried again with a recovery that it had already failed with
        # A command runs under the recovery of the newest note so far.
        expr: >-
          cel.bind(notes, receipts.transformList(i, r, r.note != null, {'at': i,
              'recovery': r.note.recovery.lowerAscii().trim().replace('.', ' ').replace(',', ' ').split(' ').filter(word, word != '').join(' ')}),
            receipts.transformList(i, r, r.blocked == '', {'passed': r.passed,
                'setup': (r.command + [notes.filter(n, n.at <= i).map(n, n.recovery).last().orValue('')]).join('\n')})
              .groupBy(try, try.setup).all(_, tries, tries.all(i, try, i == 0 || tries[i - 1].passed)))
        fix: change the command or the live state, and say what is new in --recovery
      - &real-blocker
        id: real-blocker
        title: Any blocker is one that the contract counts as real
        expr: >-
          receipts.all(r, r.blocked == '' || contract.real_blockers.exists(text,
            r.blocked.split('-').all(word, text.lowerAscii().contains(word == 'credentials' ? 'credential' : word))))
      - &blocker-shown
        id: blocker-shown
        title: Any blocker has a reason, or a command whose output shows it
        expr: >-
          receipts.all(r, r.blocked == '' || r.reason.trim() != '' || r.files.exists(f, f.name != 'run-contract.yaml' && f.size > 0))
        fix: record a blocker with the command that is refused, as in `dossier run --gate operate --blocked permission -- COMMAND`
      - &blocker-observed
        id: blocker-observed
        title: No blocker rests on the operator's word alone
        expr: receipts.all(r, r.blocked == '' || r.files.exists(f, f.name != 'run-contract.yaml' && f.size > 0))
        fix: give --blocked the command that is refused, as well as --reason
        severity: warning
      - id: before-the-work
        title: A listing was taken before the first change, and the one that is judged before the last
        expr: >-
          receipts.exists(r, r.passed && time(r.finished) <= time(identity['run.first_change']))
          && receipts.exists(r, r.passed && time(r.finished) <= time(identity['run.last_change'])
               && r.files.filter(f, f.name == 'output.log') == receipt.files.filter(f, f.name == 'output.log'))
        fix: begin a new run in a folder of its own, with the preflight first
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
        identity:
          run.contract: sha256('contract')
          run.first_change: receipts.filter(r, size(r.mutates) > 0).first().orValue(receipts[0]).started
          run.last_change: receipts.filter(r, size(r.mutates) > 0).last().orValue(receipt).started
          run.last_step: receipt.finished
      idle: {path: operate/idle.txt, format: text, optional: true, about: The processes of other lifecycle owners.}
      config: {path: operate/config.txt, format: text, optional: true, about: The digests of the intended and of the live configuration.}
      packages: {path: operate/packages.json, format: json, optional: true, about: What the registry says of each package.}
      pinned: {path: operate/pinned.txt, format: text, optional: true, about: The digests of the pinned files.}
    checks:
      - *contract-first
      - *inside-contract
      - *failures-noted
      - *no-unchanged-retry
      - *real-blocker
      - *blocker-shown
      - *blocker-observed
      - id: contract-complete
        title: The contract states an objective, its bounds and its proofs
        expr: >-
          ['objective', 'forbidden', 'success_proof', 'real_blockers', 'execution_policy'].all(part, size(contract[part]) > 0)
      - id: changes-declared
        title: A step said what it changes
        expr: receipts.exists(r, size(r.mutates) > 0 || r.blocked != '')
        fix: give each step that changes something --mutates RESOURCE
        severity: warning
      - id: idle-before-change
        title: Where the run has lifecycle owners, they were seen idle in the five minutes and the step before each change
        expr: >-
          cel.bind(owners, contract.?lifecycle_owners.orValue([]),
            size(owners) == 0 && !receipts.exists(r, r.files.exists(f, f.name == 'idle.txt'))
            || receipts.all(i, r, size(r.mutates) == 0 || r.blocked != '' || i > 0 && cel.bind(look, receipts[i - 1],
                 look.passed && size(look.mutates) == 0 && look.files.exists(f, f.name == 'idle.txt' && f.size == 0)
                 && owners.all(owner, look.command.join(' ').contains(owner)) && time(r.started) - time(look.finished) <= duration('5m'))))
        fix: right before each change, record a step that collects idle.txt, and wait until it lists nothing
      - id: owners-left-alone
        title: No step killed a lifecycle owner
        expr: >-
          receipts.all(r, !r.command.join(' ').matches('\\b(p?kill|killall)\\b')
            || !contract.?lifecycle_owners.orValue([]).exists(owner, r.command.join(' ').contains(owner)))
      - id: idle-seen
        title: The other lifecycle owners were looked for
        expr: idle.text == '' || receipts.exists(r, r.files.exists(f, f.name == 'idle.txt' && f.size == 0))
      - id: readback-before-reload
        title: Each reload came after a readback of the configuration, with no change between them
        expr: >-
          cel.bind(steps, receipts.filter(r, r.blocked == '' && (size(r.mutates) > 0 || r.files.exists(f, f.name == 'config.txt'))),
            steps.all(i, r, !sets.intersects(r.mutates, contract.?reloads.orValue([])) || i > 0 && steps[i - 1].passed && size(steps[i - 1].mutates) == 0))
        fix: before each reload, record a step that collects config.txt
      - id: config-exact
        title: The live configuration is the intended one
        expr: >-
          size(config.lines) > 1 && size(config.lines.distinct()) == size(config.lines)
          && config.lines.all(line, line.matches('^[0-9a-f]{64} ') && line.substring(0, 64) == config.lines[0].substring(0, 64))
        fix: correct the live configuration, and record `sha256sum INTENDED LIVE` again
      - id: packages-read-first
        title: Where the contract names packages, a named registry was asked about them before the first change
        expr: >-
          size(contract.?packages.orValue({})) == 0 || receipts.exists(r, r.passed && time(r.finished) <= time(identity['run.first_change'])
            && r.files.exists(f, f.name == 'packages.json') && r.command.join(' ').contains('--registry'))
        fix: before the first change, record a step that collects `npm view SPEC --json --registry URL` as packages.json
      - id: package-integrity
        title: Each package has the integrity and the commit that the contract names
        expr: >-
          size(contract.?packages.orValue({})) > 0 && contract.packages.all(spec, want, (type(packages) == list ? packages : [packages])
            .filter(p, p.name + '@' + p.version == spec).map(p, [p.dist.integrity, p.gitHead]).distinct() == [[want.integrity, want.git_head]])
        fix: install only the exact packages under `packages` in the contract
      - id: pinned-read-last
        title: Where the contract pins files, they were hashed after the last change
        expr: >-
          size(contract.?pinned.orValue({})) == 0 || receipts.exists(r, r.passed && size(r.mutates) == 0
            && time(r.started) >= time(identity['run.last_change']) && r.files.exists(f, f.name == 'pinned.txt'))
        fix: after the last change, record a step that collects `sha256sum PATH…` as pinned.txt
      - id: pinned-unchanged
        title: Each pinned file has the digest that the contract names
        expr: >-
          size(contract.?pinned.orValue({})) > 0 && contract.pinned.all(path, want,
            pinned.lines.filter(line, size(line) > 66 && line.substring(66) == path).map(line, line.substring(0, 64)) == [want.lowerAscii().replace('sha256:', '')])
        fix: restore the file that the contract lists under `pinned`, and hash it again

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
      - *blocker-shown
      - *blocker-observed
      - id: contracted-proofs
        title: The contract asks for no proof that this gate lacks
        expr: contract.success_proof.all(proof, proof.matches('(?i)\\blive\\b.*\\bstate|runtime.*identity|negative.*boundar'))
        fix: add a leg for that proof to this gate, and its words to this check
      - {id: observed, title: The proof shows what it saw, expr: "observed.text.trim() != ''"}
      - {id: read-only, title: The proof changed nothing, expr: "receipts.all(r, size(r.mutates) == 0)"}
      - id: after-the-work
        title: The proof was taken after the last step
        expr: time(receipt.started) >= time(identity['run.last_step'])
        fix: take the three proofs again

review:
  checklist:
    - Each step changed only what its --mutates says, on the host, profile and workspace that the contract means, and nothing was run outside dossier.
    - Before each step the operator looked at the live state and the earlier notes, and no script chose the diagnosis or looped on a retry.
    - Each note's diagnosis rests on evidence, and its recovery differs in substance from those that failed.
    - The preflight lists every private folder and file, and its owner is the account that the service runs as.
    - Where the service takes secrets from its profile, it was started through the profile's wrapper, and a proof shows that its process has them without printing them.
    - The packages that were installed are those that were looked up, from the same registry.
    - Lessons that will hold for other runs were added to the procedure.
