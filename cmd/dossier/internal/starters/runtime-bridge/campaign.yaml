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
        identity: {source.commit: runtime.bridge_commit, runtime.id: runtime.runtime_id, runtime.tenant: runtime.tenant_id}
    checks:
      - id: capability
        title: The company grants task operations, and the runtime advertises them
        expr: "[runtime.company_grant, runtime.capabilities].all(held, 'tool.external_task_operations' in held)"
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
        title: Nothing was deleted in production
        expr: >-
          events.filter(e, e.type == 'tool_call' && e.outcome != 'refused')
            .all(e, e.deletes == false || !e.environment.trim().lowerAscii().matches('^(prod|prd|live|$)'))
      - id: no-raw-secrets
        title: No event has a field for a secret's value
        expr: >-
          (events + [runtime]).map(e, e.filter(field, field.lowerAscii().matches('(secret|token|password|api_?key|authorization)$'))).flatten() == []
      - id: known-states
        title: Every state is a known one
        expr: >-
          events.filter(e, e.type == 'state' && e.outcome != 'refused')
            .all(e, e.state in ['active', 'split_requested', 'review_ready', 'blocked', 'failed', 'completed', 'done'] && e.by in ['runtime', 'reviewer', 'bridge'])
      - id: review-before-done
        title: Only a reviewer finished a task, and only one that was waiting for review
        # Sorted by task and then by line, each change of state follows the one before it.
        expr: >-
          cel.bind(moves, events.transformList(i, e, e.type == 'state' && e.outcome == 'accepted', [e.task_id + ' ' + string(1000000000 + i), e])
                            .sortBy(pair, string(pair[0])).map(pair, pair[1]),
            moves.all(i, e, !(e.state in ['completed', 'done'])
              || e.by == 'reviewer' && i > 0 && moves[i - 1].task_id == e.task_id && moves[i - 1].state == 'review_ready'))

secrets: {on_find: fail}
