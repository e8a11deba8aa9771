# Checks a run ledger of a bridge between a control plane and an external agent runtime.
# docs/starters.md gives the fields of both files. A request that the bridge refused breaks no rule.
dossier: 1
name: runtime-bridge
title: Runtime bridge

identity:
  source.commit: git
  runtime.id: text
  runtime.tenant: text

gates:
  - id: registration
    title: Registration
    level: path-verified
    proves: That the runtime was granted, and advertises, what its work needs.
    cannot_prove: That the runtime behaves as it advertises.
    binds: [source.commit, runtime.id, runtime.tenant]
    files:
      runtime:
        path: registration/runtime.json
        format: json
        about: Save the bridge's record of the runtime's registration as evidence/registration/runtime.json.
        identity: {source.commit: runtime.bridge_commit, runtime.id: runtime.runtime_id, runtime.tenant: runtime.tenant_id}
    checks:
      - id: capability
        title: The company grants task operations, and the runtime advertises them
        expr: "[runtime.company_grant, runtime.capabilities].all(listed, 'tool.external_task_operations' in listed)"
      - {id: role, title: The runtime declares the orchestrator role, expr: "'orchestrator' in runtime.roles"}
      - {id: enabled, title: The endpoint is active, expr: "runtime.status == 'active'"}
      - id: tools
        title: It offers the eight task tools and no other
        expr: runtime.tools.sort() == ['attach_evidence', 'block', 'claim', 'complete', 'create', 'delegate', 'list', 'update']
      - id: reference
        title: Its credential is stored as a reference
        expr: runtime.auth_ref.matches('^(ref|env|vault|secret):[A-Za-z0-9_./-]+$')

  - id: ledger
    title: Run ledger
    level: path-verified
    proves: That what the bridge accepted in these runs was scoped, signed, fresh and safe to replay.
    cannot_prove: Anything that the ledger leaves out. It takes the bridge's word that a signature was verified.
    binds: [runtime.id, runtime.tenant]
    files:
      # The registration again: a gate's expressions see only its own files.
      runtime: {path: registration/runtime.json, format: json}
      events:
        path: ledger/events.jsonl
        format: jsonl
        about: Export the bridge's events, oldest first, as evidence/ledger/events.jsonl.
        identity:
          runtime.id: events.filter(e, e.outcome != 'refused').map(e, e.runtime_id).distinct()
          runtime.tenant: events.filter(e, e.outcome != 'refused').map(e, e.tenant_id).distinct()
    checks:
      - id: known-events
        title: Every event is of a known type and outcome
        expr: >-
          events.all(e, e.type in ['assignment', 'tool_call', 'callback', 'state'] && e.outcome in ['accepted', 'replayed', 'refused'])
      - id: whole-run
        title: The ledger holds an assignment, a tool call, a callback and a change of state
        expr: "['assignment', 'tool_call', 'callback', 'state'].all(kind, events.exists(e, e.type == kind && e.outcome == 'accepted'))"
      - id: one-assignment
        title: Each run was assigned once, in a role that the runtime declares
        expr: >-
          cel.bind(assigned, events.filter(e, e.type == 'assignment' && e.outcome == 'accepted'),
            size(assigned.map(a, a.run_id).distinct()) == size(assigned) && assigned.all(a, a.role in runtime.roles))
      - id: scope
        title: Every event has the tenant, company, project, task and run of an assignment
        expr: >-
          sets.contains(
            events.filter(e, e.type == 'assignment' && e.outcome == 'accepted').map(e, [e.tenant_id, e.company_id, e.project_id, e.task_id, e.run_id].join('\n')),
            events.filter(e, e.outcome != 'refused').map(e, [e.tenant_id, e.company_id, e.project_id, e.task_id, e.run_id].join('\n')))
      - id: allowed-tools
        title: Only tools that the runtime advertises and the assignment allows were used
        expr: >-
          cel.bind(calls, events.filter(e, e.type == 'tool_call' && e.outcome != 'refused'),
            calls.all(e, e.tool in runtime.tools) && sets.contains(
              events.filter(e, e.type == 'assignment' && e.outcome == 'accepted').map(a, a.allowed_tools.map(tool, a.run_id + '\n' + tool)).flatten(),
              calls.map(e, e.run_id + '\n' + e.tool)))
      - id: authorized
        title: Each tool call had the registered credential and, to work on a task, a lease
        expr: >-
          events.filter(e, e.type == 'tool_call' && e.outcome != 'refused')
            .all(e, e.auth_ref == runtime.auth_ref && (e.tool in ['list', 'create', 'claim'] || e.leased == true))
      - id: fresh-endpoint
        title: The endpoint had been seen within 120 seconds of each assignment and tool call
        expr: >-
          events.filter(e, e.type in ['assignment', 'tool_call'] && e.outcome != 'refused')
            .all(e, time(e.endpoint_seen_at) <= time(e.at) && time(e.at) - time(e.endpoint_seen_at) <= duration('120s'))
      - id: signed
        title: Each callback's signature was verified
        expr: events.filter(e, e.type == 'callback' && e.outcome != 'refused').all(e, e.signature_verified == true)
      - id: fresh-callback
        title: Each callback arrived within 120 seconds of being signed
        expr: >-
          events.filter(e, e.type == 'callback' && e.outcome != 'refused')
            .all(e, time(e.at) - time(e.signed_at) <= duration('120s') && time(e.signed_at) - time(e.at) <= duration('120s'))
      - id: idempotent
        title: A callback and a tool call were replayed, and no key ever had a second effect
        expr: >-
          cel.bind(writes, events.filter(e, e.outcome != 'refused' && e.type != 'state' && !(e.type == 'tool_call' && e.tool == 'list')),
          cel.bind(first, writes.filter(e, e.outcome == 'accepted'),
            ['callback', 'tool_call'].all(kind, writes.exists(e, e.type == kind && e.outcome == 'replayed'))
            && writes.all(e, size(e.idempotency_key) > 0 && size(e.effect_id) > 0)
            && size(first.map(e, e.idempotency_key).distinct()) == size(first)
            && sets.contains(first.map(e, e.idempotency_key + '\n' + e.effect_id), writes.map(e, e.idempotency_key + '\n' + e.effect_id))))
      - id: hops
        title: No work was delegated more than two hops
        expr: >-
          events.filter(e, e.outcome != 'refused' && (has(e.hops) || e.type == 'tool_call' && e.tool == 'delegate')).all(e, e.hops <= 2)
      - id: no-production-deletes
        title: Nothing was deleted but in an environment that is known not to be production
        expr: >-
          events.filter(e, e.type == 'tool_call' && e.outcome != 'refused' && e.deletes != false).map(e, e.environment.lowerAscii()).distinct()
            .filter(name, !name.matches('(^|[^a-z])(dev|development|test|testing|qa|ci|stage|staging|sandbox|preview|local)([^a-z]|$)') || name.matches('prod|prd|live')) == []
        fix: have the bridge refuse the call; if that environment is not production, add its name to this check
      - id: no-raw-secrets
        title: No field at any depth holds a secret's value
        # The first list has fields that are named like a secret, and the second pairs such as {name: PASSWORD, value: …}.
        expr: >-
          cel.bind(secret, '(?i)passw|passphrase|secret|credential|authorization|bearer|cookie|(api|access|private|signing).?key|token($|[^s])|(^|[^a-z])(pass|pwd?|pin|auth|dsn)($|[^a-z])|(?-i:[a-z](Pass|Pwd?|Auth|Dsn)($|[^a-z]))',
            (fields([events, runtime], secret).filter(f, type(f.value) == string && !(f.path == 'auth_ref' && f.value == runtime.auth_ref)
                                                         || type(f.value) == int && f.path.matches('(?i)(pass\\w*|pwd|pin)$')).map(f, [f.path, string(f.value)])
              + fields([events, runtime], '(?i)\\.(name|key)$').filter(f, has(f.parent.value) && string(f.value).matches(secret)).map(f, [f.path, string(f.parent.value)])
            ).distinct().filter(pair, !pair[1].matches('^((ref|env|vault|secret):[\\w./-]+|\\W*(?i:redacted)?\\W*)$')
                && !pair[0].matches('(?i)[._](type|kind|scope|at)$')).map(pair, pair[0]).distinct()) == []
        fix: revoke the secret, and have the bridge write a reference such as ref:NAME in its place
      - id: in-order
        title: Each run begins with its assignment, and no event of a task is older than the one before it
        expr: >-
          cel.bind(accepted, events.filter(e, e.outcome != 'refused'),
            accepted.groupBy(e, e.run_id).transformList(run, its, its[0].type != 'assignment', run)
            + accepted.groupBy(e, e.task_id).transformList(task, its, its.exists(i, e, i > 0 && time(e.at) < time(its[i - 1].at)), task)) == []
        fix: export the ledger in the order in which the bridge acted
      - id: claimed
        title: A call that holds a lease came after the claim of its run, and before the run let go of the task
        expr: >-
          events.filter(e, e.type == 'tool_call' && e.outcome == 'accepted' && !(e.tool in ['list', 'create'])).groupBy(e, e.run_id)
            .transformList(run, calls, calls.exists(i, e, e.tool != 'claim' && (i == 0 || calls[i - 1].tool == 'complete')), run) == []
      - id: replay-after-original
        title: Nothing was replayed before it was first accepted
        expr: >-
          events.filter(e, e.outcome != 'refused' && has(e.idempotency_key) && e.?tool.orValue('') != 'list').groupBy(e, e.idempotency_key)
            .transformList(key, its, its[0].outcome != 'accepted', key) == []
      - id: policies
        title: If one assignment has a policy, each has a brief, both policies, a branch, a memory scope, a callback address and the evidence that it asks for
        expr: >-
          cel.bind(parts, ['brief', 'repo_policy', 'sandbox_policy', 'branch', 'memory_scope', 'callback_url', 'evidence_required'],
          cel.bind(assigned, events.filter(e, e.type == 'assignment' && e.outcome == 'accepted'),
            !assigned.exists(a, parts.exists(part, part in a)) ? [] : parts.filter(part, assigned.exists(a, a[?part].orValue(null) == null || size(a[part]) == 0)))) == []
      - id: policies-recorded
        title: The ledger shows the policies that work was assigned under
        expr: events.exists(e, e.type == 'assignment' && has(e.sandbox_policy))
        fix: give each assignment brief, repo_policy, sandbox_policy, branch, memory_scope, callback_url and evidence_required
        severity: warning
      - id: usage
        title: Each usage packet has its totals, spans, Git operations, artifacts and split requests
        expr: >-
          events.filter(e, e.type == 'callback' && e.outcome == 'accepted' && has(e.usage)).all(e, has(e.usage.totals) && size(e.usage.totals) > 0
            && ['subagent_spans', 'tool_spans', 'git_operations', 'artifacts', 'split_requests'].all(part, type(e.usage[?part].orValue(null)) == list))
      - id: within-policy
        title: Each run kept to the branch of its assignment, and reported the evidence that it asks for before review
        expr: >-
          events.filter(e, e.outcome == 'accepted').groupBy(e, e.run_id).transformList(run, its, has(its[0].branch)
            && cel.bind(packets, its.filter(e, e.type == 'callback' && has(e.usage)).map(e, e.usage),
              packets.exists(u, u.git_operations.exists(op, op.?branch.orValue(its[0].branch) != its[0].branch))
              || its.exists(e, e.type == 'state' && e.state == 'review_ready')
                 && !sets.contains(packets.map(u, u.artifacts.map(a, a.kind)).flatten(), its[0].evidence_required)), run) == []
      - id: usage-recorded
        title: The ledger shows what the runs used and changed
        expr: events.exists(e, e.type == 'callback' && e.outcome == 'accepted' && has(e.usage))
        fix: "give each run's last callback usage: {totals, subagent_spans, tool_spans, git_operations, artifacts, split_requests}"
        severity: warning
      - id: known-states
        title: Every state is a known one
        expr: >-
          events.filter(e, e.type == 'state' && e.outcome != 'refused')
            .all(e, e.state in ['active', 'split_requested', 'review_ready', 'blocked', 'failed', 'completed', 'done'] && e.by in ['runtime', 'reviewer', 'bridge'])
      - id: review-before-done
        title: Only a reviewer finished a task, only one that was waiting for review, and no work on it came later
        expr: >-
          events.filter(e, e.outcome == 'accepted' && (e.type == 'state' || e.type == 'tool_call' && e.tool != 'list')).groupBy(e, e.task_id)
            .transformList(task, its, its.exists(i, e, e.type == 'state' && e.state in ['completed', 'done']
              && !(e.by == 'reviewer' && i > 0 && its[i - 1].?state.orValue('') == 'review_ready' && i == size(its) - 1)), task) == []

secrets: {on_find: fail}

review:
  checklist:
    - The ledger holds every event of these runs, and its fields `signature_verified`, `leased` and `deletes` are what the bridge enforced.
    - Signatures were verified against the tenant's active callback secret.
    - With the adapter disabled, the bridge refuses to assign work.
    - The runtime kept to the repository and sandbox policies, and no prompt or view holds a secret.
