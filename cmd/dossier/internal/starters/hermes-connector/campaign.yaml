# Qualifies one exact build of the Hermes Agent connector.
#
# Run each gate under `dossier run`, which supplies its exit code, times, commit and tree:
#   dossier run --gate q2 --collect /tmp/q2 --observe run.id=RUN \
#     --digest harness.config_digest=FILE --observe harness.cases=all -- COMMAND
# Files marked "yours" are not written by the gate's own scripts; docs/starters.md gives their fields.
dossier: 1
name: hermes-connector
title: Hermes Agent connector

# What no file states is declared in release.yaml. While a value is missing, the record is blocked.
identity:
  source.commit: git
  source.tree: git
  source.dirty: bool
  source.lockfile_digest: digest
  artifact.image_id: digest
  artifact.component: text
  artifact.version: text
  artifact.source_label: text
  artifact.entrypoint: text
  artifact.architecture: text
  contract.manifest_digest: digest
  contract.catalogue_digest: digest
  contract.schemas_digest: digest
  contract.support_map_digest: digest
  hermes.commit: {kind: git, for: [q4, q5]}
  hermes.tree: {kind: git, for: [q4, q5]}
  hermes.image_id: {kind: digest, for: [q4, q5]}
  hermes.api_config_digest: {kind: digest, for: [q4, q5]}
  hermes.migrations: {kind: text, for: [q4, q5]}
  model.provider: {kind: text, for: [q4, q5]}
  model.id: {kind: text, for: [q4, q5]}
  model.credential_scope: {kind: text, for: [q4, q5]}
  model.settings: {kind: text, for: [q4, q5]}
  harness.source_digest: digest
  harness.runner_image: digest
  harness.binary_digest: {kind: digest, per_gate: true}
  harness.config_digest: {kind: digest, per_gate: true}
  harness.cases: {kind: text, per_gate: true}
  runtime.engine: text
  runtime.databases: text
  runtime.trust_policy_digest: digest
  runtime.topology: text
  runtime.endpoints: {kind: set, per_gate: true}
  run.id: text
  run.operator: text
  run.started: time
  run.finished: time

gates:
  - id: q1
    title: Connector conformance
    level: conformant
    proves: The connector's deterministic behaviour, seen from its public interfaces.
    cannot_prove: Anything about a container, a fleet or a real Hermes.
    binds: [source.commit, source.tree, harness.binary_digest, harness.config_digest, harness.cases, run.id]
    files:
      report:
        path: q1/report.json
        format: json
        about: The report of the frozen conformance driver.
        cases:
          each: report.checks
          name: it.name
          status: >-
            !it.passed ? 'failed' : it.detail.startsWith('not applicable') ? 'skipped' : 'passed'
          detail: it.detail
      operator_tests:
        path: q1/operator-tests.txt
        format: libtest
        optional: true
        about: The focused operator tests. They add to the report and never replace it.
    require:
      cases:
        - connector.atomic_manifest_admission
        - connector.behavior.identity_credentials
        - connector.behavior.schema_enforcement
        - connector.behavior.idempotency_duplicates
        - connector.behavior.retry_exhaustion
        - connector.behavior.cancellation_races
        - connector.behavior.streaming_backpressure
        - connector.behavior.errors_uncertain_outcomes
        - connector.behavior.approval_lifecycle
        - connector.behavior.audit_redaction
        - connector.behavior.restart_reconnect
      count: 13
      not_applicable: [connector.behavior.transaction_lifecycle, connector.behavior.webhook_security]
    checks:
      - id: frozen-report
        title: The report has the driver's 13 results, each once
        expr: size(report.checks) == 13 && size(report.checks.map(c, c.name).distinct()) == 13
      - &inside-run
        id: inside-run
        title: Every attempt lies within the run's interval
        expr: >-
          size(receipts) > 0 && receipts.all(r, r.finished != null
            && time(r.started) >= time(identity['run.started']) && time(r.finished) <= time(identity['run.finished']))

  - id: q2
    title: Standalone image
    level: conformant
    proves: The image's identity, user, entrypoint, labels, history and inventory.
    cannot_prove: That it works with a provider, is signed, meets a vulnerability policy or is admitted.
    binds: [artifact.image_id, artifact.source_label, source.commit, harness.config_digest, harness.cases, run.id]
    files:
      image:
        path: q2/aip-host-hermes-agent-inspect.json
        format: image
        identity:
          artifact.image_id: image.image_id
          artifact.component: image.labels['dev.getaip.component']
          artifact.version: image.version
          artifact.source_label: image.revision
          artifact.entrypoint: image.entrypoint
          artifact.architecture: image.architecture
          # A build from a workspace is labelled with a digest of its files, which is no commit.
          source.commit: "image.revision.startsWith('workspace-sha256:') ? '' : image.revision"
      history: {path: q2/aip-host-hermes-agent-history.jsonl, format: jsonl}
      # syft reads the daemon here, so the SBOM can be tied to the image by its layers only.
      sbom: {path: q2/aip-host-hermes-agent-sbom.spdx.json, format: spdx, describes: image, by_layers: true}
      help: {path: q2/aip-host-hermes-agent-help.txt, format: text}
      hosts:
        path: q2/images.jsonl
        format: jsonl
        about: One row for each host. It must agree with the inspect, and proves nothing without it.
        identity:
          artifact.image_id: hosts.filter(h, h.component == 'aip-host-hermes-agent').map(h, h.image_id)
          artifact.source_label: hosts.filter(h, h.component == 'aip-host-hermes-agent').map(h, h.source_revision)
    checks:
      - *inside-run
      - {id: user, title: It runs as the unprivileged user, expr: "image.user == '10001:10001'"}
      - {id: entrypoint, title: It starts the connector host, expr: "image.entrypoint == ['/usr/local/bin/aip-connector-host']"}
      - id: labels
        title: Its labels state a version and an immutable source
        expr: image.version != '' && image.revision.matches('^([0-9a-f]{40}|workspace-sha256:[0-9a-f]{64})$')
      - {id: help, title: Its help ran to the end, expr: "help.text.lowerAscii().contains('usage')"}
      - id: history
        title: Its history is complete
        expr: size(history) > 0 && size(history) >= size(image.layers) && history.all(h, !h.CreatedBy.endsWith('…'))
      - {id: inventory, title: The SBOM lists packages, expr: size(sbom.packages) > 0}
      - id: verifier
        title: The verifier passed this host
        expr: hosts.filter(h, h.component == 'aip-host-hermes-agent').map(h, h.status) == ['passed']

  - id: q3
    title: Controlled product fleet
    level: controlled-qualified
    proves: Admission, three operations, approval, replay, routing and recovery, against fixtures.
    cannot_prove: That it works with a real Hermes or model provider, or anything of the other 32 capabilities.
    binds: [artifact.image_id, contract.manifest_digest, runtime.endpoints, source.commit, harness.config_digest, harness.cases, run.id]
    files:
      catalogue:
        path: q3/catalogue.json
        format: json
        about: "Yours: the admitted capabilities with their contracts, and the digests of the connector's contract."
        identity:
          contract.manifest_digest: catalogue.manifest_digest
          contract.catalogue_digest: catalogue.catalogue_digest
          contract.schemas_digest: catalogue.schemas_digest
          contract.support_map_digest: catalogue.support_map_digest
          runtime.endpoints: catalogue.capabilities.map(c, c.id.split(':')[2]).distinct()
      routing:
        path: q3/routing.json
        format: json
        about: "Yours: snapshots of admission, implementation support, assignments and routes."
      images:
        path: q3/images.json
        format: image
        identity:
          artifact.image_id: >-
            images.images.filter(i, i.labels[?'dev.getaip.component'].orValue('') == 'aip-host-hermes-agent').map(i, i.image_id)
      operations:
        path: q3/runtime-evidence/products/operations.jsonl
        format: jsonl
        cases:
          each: operations
          name: it.name
          status: it.status
          time: it.?completed_at.orValue('')
          covers: "it.capability.startsWith('cap:hermes_agent:') ? it.capability.split(':')[3] : ''"
          controls: >-
            it.name.endsWith('.request') ? 'action' : it.name.endsWith('.approval') ? 'approval' : it.name.endsWith('.result') ? 'idempotency' : ''
      envelopes:
        path: q3/runtime-evidence/products/hermes-*.json
        format: json
        restricted: true
        about: The native responses to the Hermes operations.
      audit: {path: q3/**/upstream-audit.json, format: json, about: The requests that reached the fixture.}
      matrix:
        path: q3/failure-matrix.jsonl
        format: jsonl
        cases:
          each: matrix
          name: it.case
          status: it.status
          time: it.recorded_at
          detail: it.detail
          covers: "it.case.contains('_hermes-') ? 'models' : ''" # each Hermes host is probed with this read
          failure: "it.case.contains('_hermes-') ? it.case.split('_hermes-')[0] : ''"
      events: {path: q3/docker-events.jsonl, format: jsonl}
      summary: {path: q3/summary.json, format: json}
      log: {path: q3/compose.log, format: text}
      teardown: {path: q3/compose-down.log, format: text}
    require:
      cases:
        - hermes-models
        - hermes-jobs
        - hermes-job-create.request
        - hermes-job-create.approval
        - hermes-job-create.result
        - product_registry_topology
        - product_runtime_database_isolation
        - graceful_restart_hermes-*
        - expired_lease_hermes-*
        - sigkill_recovery_hermes-*
        - database_outage_hermes-*
        - database_recovery_hermes-*
        - shared_postgres_outage
        - complete
    checks:
      - *inside-run
      - id: admitted
        title: Each Hermes operation used an admitted capability
        expr: >-
          cel.bind(used, operations.filter(o, o.name.startsWith('hermes-')).map(o, o.capability),
            size(used) > 0 && sets.contains(catalogue.capabilities.map(c, c.id), used))
      - id: snapshots
        title: Admission, implementation support, assignments and routes are on record
        expr: "['admission', 'implementation_support', 'assignments', 'routes'].all(part, size(routing[part]) > 0)"
      - id: approval-order
        title: The mutation was requested, then approved, then replayed
        expr: >-
          operations.filter(o, o.name.startsWith('hermes-job-create.')).map(o, o.name)
            == ['hermes-job-create.request', 'hermes-job-create.approval', 'hermes-job-create.result']
      - id: routes
        title: The fixture saw all three routes, each with authorization
        expr: >-
          audit.all(file, cel.bind(seen, (type(file) == list ? file : file.records).filter(a, a.product == 'hermes'),
            ['GET /v1/models', 'GET /api/jobs', 'POST /api/jobs'].all(route,
              seen.filter(a, a.method + ' ' + a.path_and_query.split('?')[0] == route).map(a, a.authorization_present).distinct() == [true])))
      - id: one-mutation
        title: The replayed mutation reached the fixture once, with an idempotency key
        expr: >-
          audit.all(file, (type(file) == list ? file : file.records)
            .filter(a, a.product == 'hermes' && a.method == 'POST').map(a, a.idempotency_key_present) == [true])
        covers: [job_create]
        controls: [idempotency]
      - id: failure-order
        title: Each outage came before its recovery, and the matrix ran to its end
        expr: >-
          size(matrix) > 0 && matrix[size(matrix) - 1].case == 'complete'
          && matrix.all(i, row, {'sigkill_recovery_': 'expired_lease_', 'database_recovery_': 'database_outage_'}[?row.case.split('hermes-')[0]]
               .optMap(outage, matrix.slice(0, i).exists(before, before.case == outage + 'hermes-' + row.case.split('hermes-')[1])).orValue(true))
      - {id: events, title: The containers' events are on record, expr: "events.exists(e, has(e.Action))"}
      - {id: summary, title: The fleet script reports a pass, expr: "summary.status == 'passed'"}

  - id: q4
    title: Bounded path probes
    level: path-verified
    proves: That each of five paths gave the expected answer once.
    cannot_prove: Conformance, model quality, repeatable output or any capability that was not probed.
    optional: true
    binds: [hermes.commit, hermes.image_id, model.id, runtime.endpoints, source.commit, harness.config_digest, harness.cases, run.id]
    files:
      setup:
        path: q4/setup.json
        format: json
        about: "Yours: the Hermes build, the model route and the prompt marker."
        identity: &upstream
          artifact.image_id: setup.connector_image_id
          hermes.commit: setup.hermes.commit
          hermes.tree: setup.hermes.tree
          hermes.image_id: setup.hermes.image_id
          hermes.api_config_digest: setup.hermes.api_config_digest
          hermes.migrations: setup.hermes.migrations
          model.provider: setup.model.provider
          model.id: setup.model.id
          model.credential_scope: setup.model.credential_scope
          model.settings: setup.model.settings
          runtime.endpoints: setup.endpoints
      health:
        path: q4/health.json
        format: json
        about: The output of `aip-hermes-smoke`.
        cases:
          each: health.aip_results
          name: "'health/' + it.capability_id.split(':')[2]"
          status: >-
            health.handshake.status == 'accepted' && it.status == 'completed' && it.action_id != ''
            && health.direct_health.exists(d, d.endpoint_id == it.capability_id.split(':')[2] && d.status == 'ok')
          covers: it.capability_id.split(':')[3]
      chat:
        path: q4/chat.json
        format: json
        about: The output of `aip-hermes-chat-smoke`.
        identity: {model.id: chat.model}
        cases:
          each: "[chat]"
          name: "'chat/' + it.endpoint_id"
          status: it.health.status == 'ok' && it.chat.status == 'completed' && it.chat.action_id != '' && it.chat.content.trim() != ''
          covers: it.chat.capability_id.split(':')[3]
      native:
        path: q4/native-chat.json
        format: json
        about: The output of `aipd-hermes-chat-smoke`.
        identity:
          model.id: native.model
          runtime.endpoints: native.endpoints.map(e, e.endpoint_id)
        cases:
          each: native.endpoints
          name: "'native/' + it.endpoint_id"
          status: >-
            native.daemon.capability_count > 0 && it.handshake.status == 'accepted'
            && [it.health, it.chat].all(call, call.status == 'completed' && call.action_id != '' && call.capability_id.split(':')[2] == it.endpoint_id)
            && it.chat.content.trim() == setup.native_marker.replace('{endpoint_id}', it.endpoint_id)
          covers: "[it.health, it.chat].map(call, call.capability_id.split(':')[3])"
      mcp:
        path: q4/mcp.json
        format: json
        about: The output of `aipd-hermes-mcp-smoke`.
        identity:
          model.id: mcp.model
          runtime.endpoints: mcp.endpoints.map(e, e.endpoint_id)
        cases:
          each: mcp.endpoints
          name: "'mcp/' + it.endpoint_id"
          status: >-
            mcp.tool_count > 0 && it.health_tool != '' && it.chat_tool != '' && it.health.status == 'ok'
            && it.chat.expected_content != '' && it.chat.content.trim() == it.chat.expected_content
          covers: "['health', 'chat']"
      smoke:
        path: q4/operator.json
        format: json
        about: The output of `aipd-hermes-operator-smoke`.
        identity: &operated
          runtime.endpoints: smoke.endpoints.map(e, e.endpoint_id)
        cases: &operator-cases
          each: smoke.endpoints
          name: "'operator/' + it.endpoint_id"
          status: >-
            [it.operator.action_id, it.operator.approval_id, it.operator.run_id, it.operator.downstream_action_id, it.delegation.child_action_id]
              .all(id, size(id) > 0)
            && it.operator.chunk_count > 0 && it.operator.aip_tool_started && it.operator.aip_tool_completed
            && it.delegation.scope_allowlist_rejection_verified
            && it.delegation.child_action_id == it.delegation.downstream_action_id && size(it.delegation.business_output) > 0
          covers: "'operator'"
          failure: "'rejection'"
          controls: "['action', 'approval', 'provider handle']"
    require:
      cases: [health/*, chat/*, native/*, mcp/*, operator/*]
    checks:
      - *inside-run
      - {id: probes-ended, title: Every probe ran to its end, expr: "[health, chat, native, mcp, smoke].all(probe, probe.status == 'ok')"}
      - id: same-endpoints
        title: The in-process probes used the endpoints on record
        expr: chat.endpoint_id in setup.endpoints && sets.equivalent(health.aip_results.map(r, r.capability_id.split(':')[2]), setup.endpoints)

  - id: q5
    title: Isolated live
    level: isolated-live
    proves: Selected behaviour with the identified Hermes and model provider.
    cannot_prove: Other models, the remaining capabilities, scale or readiness for production.
    optional: true
    binds: [artifact.image_id, hermes.commit, hermes.image_id, model.id, runtime.endpoints, source.commit, harness.config_digest, harness.cases, run.id]
    files:
      setup:
        path: q5/setup.json
        format: json
        about: "Yours: the Hermes build, the model route, and the names of the credentials that each side holds."
        fixture: setup.hermes.kind != 'live' || setup.model.kind != 'live'
        identity: *upstream
      smoke: {path: q5/operator.json, format: json, identity: *operated, cases: *operator-cases}
      steps:
        path: q5/steps.jsonl
        format: jsonl
        about: "Yours: the ten steps of the campaign."
        cases: {each: steps, name: it.case, status: it.status, time: it.recorded_at, covers: "'operator'", failure: "it.?failure.orValue('')"}
      durable:
        path: q5/durable.json
        format: json
        restricted: true
        about: "Yours: the stored state of each endpoint, read back through the native lifecycle."
    require:
      cases:
        - unauthenticated_access_refused
        - only_allowlisted_tools
        - pending_approval_first
        - independent_approval
        - tool_chunks_seen
        - one_child_action
        - child_result_matches
        - out_of_scope_refused
        - delegation_is_durable
        - original_identities_settle
        - operator/*
    checks:
      - *inside-run
      - {id: probe-ended, title: The operator probe ran to its end, expr: "smoke.status == 'ok'"}
      - id: two-endpoints
        title: A claim of endpoint isolation rests on two endpoints
        expr: "size(smoke.endpoints.map(e, e.endpoint_id).distinct()) >= (setup.claims_isolation ? 2 : 1)"
      - id: no-downstream-credentials
        title: Hermes holds no credential of the downstream system
        expr: size(setup.downstream_credentials) > 0 && !sets.intersects(setup.hermes.credentials, setup.downstream_credentials)
      - id: durable-state
        title: Each endpoint's action, approval, provider run and chunks were stored as the probe saw them
        expr: >-
          size(smoke.endpoints) > 0 && smoke.endpoints.all(e, cel.bind(d, durable[e.endpoint_id],
            d.action_id == e.operator.action_id && d.approval.id == e.operator.approval_id && d.provider.run_id == e.operator.run_id
            && d.chunk_count == e.operator.chunk_count && size(d.idempotency_key) > 0 && d.provider.state == 'completed'))
      - id: allowlisted-tools
        title: Each endpoint discovered only the tools that it is allowed
        expr: size(durable) > 0 && durable.all(_, d, size(d.tools) > 0 && sets.contains(setup.allowed_tools, d.tools))
      - id: independent-approval
        title: The action waited for approval, and someone other than its requester gave it
        expr: >-
          size(durable) > 0 && durable.all(_, d, size(d.approval.approved_by) > 0 && d.approval.approved_by != d.approval.requested_by
            && 'pending_approval' in d.lifecycle && 'running' in d.lifecycle
            && !('running' in d.lifecycle.slice(0, d.lifecycle.transformList(i, state, state == 'pending_approval', i)[0]))
            && d.lifecycle[size(d.lifecycle) - 1] == 'completed')
        covers: [operator]
        controls: [approval]
      - id: one-child
        title: One child action did the downstream work
        expr: size(smoke.endpoints) > 0 && smoke.endpoints.all(e, durable[e.endpoint_id].child_action_ids == [e.operator.downstream_action_id])
        covers: [operator]
        controls: [action]
      - id: authoritative-result
        title: The delegated result is the stored one, and equals the record that was read independently
        expr: >-
          size(smoke.endpoints) > 0 && smoke.endpoints.all(e, cel.bind(d, durable[e.endpoint_id].delegation,
            d.child_action_id == e.delegation.child_action_id && d.result == e.delegation.business_output && d.result == d.expected))
      - id: settled-without-replay
        title: Each cancelled or uncertain action settled under its own ID and ran at most once
        expr: >-
          durable.exists(_, d, size(d.interrupted) > 0)
          && durable.all(_, d, d.interrupted.all(a, a.settled_as == a.action_id && a.provider_runs <= 1 && a.state in ['cancelled', 'completed', 'failed']))
        covers: [operator]
        failure: [cancellation, uncertainty]
        controls: [reconciliation]

  - id: cleanup
    title: Cleanup
    proves: That the campaign left nothing running or stored, but for what it names and explains.
    binds: [run.id]
    files:
      residual:
        path: cleanup/residual.json
        format: json
        about: "Yours: what a listing after teardown found, and the reason for each thing that is kept."
        identity: {run.id: residual.run_id}
    checks:
      - id: nothing-left
        title: Every container, volume, network or provider resource that remains is kept for a reason
        expr: >-
          (residual.containers + residual.volumes + residual.networks + residual.provider_resources)
            .filter(name, residual.retained[?name].orValue('').trim() == '') == []
      - {id: nothing-retained, title: Nothing was kept, expr: size(residual.retained) == 0, severity: warning}
      - id: independent
        title: Someone other than the run's operator took the listing
        expr: size(residual.recorded_by) > 0 && residual.recorded_by != identity['run.operator']

cleanup: cleanup

coverage:
  count: 35
  catalogue:
    gate: q3
    each: catalogue.capabilities
    id: it.id
    key: it.id.split(':')[3] # the endpoint in an ID differs from gate to gate
    contract:
      schema: it.schema
      method: it.method
      route: it.route
      risk: it.risk
      approval: it.approval
      retry: it.retry
      streaming: it.streaming
      transaction: it.transaction

review:
  # To hold the record until a reviewer has signed it, add their public key:
  # required: 1
  # reviewers:
  #   name: |
  #     -----BEGIN PUBLIC KEY-----
  checklist:
    - The image's help ran read-only, with no capabilities and no new privileges.
    - No retained envelope, request or log holds a sensitive prompt.
    - The files marked "yours" were read from the systems that they describe.
