# Qualifies one exact build of the Hermes Agent connector.
#
# Keep this folder outside the checkout. The scripts label each image with a digest of every file that
# git does not ignore, so an evidence/ inside it would give Q2 and Q3 different images. From the checkout:
#   dossier run --dir THIS_FOLDER --gate q2 --collect OUTPUT_FOLDER --observe run.id=RUN \
#     --digest harness.config_digest=FILE --observe harness.cases=all -- COMMAND
# No script writes the files marked "Yours". Put them in evidence/GATE/; docs/starters.md gives their fields.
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
      test: {path: q1/output.log, format: libtest, about: Record `cargo test --test frozen_conformance` with `dossier run --gate q1`.}
      report:
        path: q1/report.json
        format: json
        about: >-
          Yours: the driver's report, which the test only asserts on. Have the test save it as report.json,
          as `{"checks": [{name, passed, detail}]}`, and add `--collect report.json` to `dossier run`.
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
        - "*hermes_connector_passes_the_frozen_behavioral_conformance_kit"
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
      count: 14 # the test, and the 13 results of its report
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
        fix: use the attempts of one run, or correct run.started and run.finished in release.yaml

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
      output:
        path: q2/output.log
        format: text
        about: What the script printed, with the digest that it took of the checkout.
        identity: &prepared
          artifact.source_label: >-
            output.lines.filter(line, line.contains(' source=workspace-')).map(line, line.split(' source=')[1].split(' ')[0])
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
      summary:
        path: q2/summary.json
        format: json
        identity: {artifact.source_label: summary.source_revision, artifact.version: summary.version}
      # The folder is shared with the other products, of which this record says nothing.
      all_inspects: {path: q2/*-inspect.json, format: json}
      all_histories: {path: q2/*-history.jsonl, format: jsonl}
      all_sboms: {path: q2/*-sbom.spdx.json, format: json}
    checks:
      - *inside-run
      - {id: user, title: It runs as the unprivileged user, expr: "image.user == '10001:10001'"}
      - {id: entrypoint, title: It starts the connector host, expr: "image.entrypoint == ['/usr/local/bin/aip-connector-host']"}
      - id: labels
        title: Its labels state a version and an immutable source
        expr: image.version != '' && image.revision.matches('^workspace-sha256:[0-9a-f]{64}$')
      - id: built-here
        title: Its source label is the digest that this run took of the checkout
        expr: output.text.contains(' source=' + image.revision)
        fix: record the whole of verify-product-images.sh with `dossier run`, in the checkout that is being released
      - id: label-recomputed
        title: Something other than the script tied the image's workspace label to this commit
        expr: receipt.identity.exists(name, name == 'artifact.source_label')
        fix: >-
          add --observe artifact.source_label=workspace-sha256:$(git ls-files -zco --exclude-standard | LC_ALL=C sort -z | xargs -0 shasum -a 256 | shasum -a 256 | cut -c-64)
        severity: warning
      - {id: help, title: Its help ran to the end, expr: "help.text.lowerAscii().contains('usage')"}
      - id: history
        title: Its history is complete
        expr: size(history) > 0 && size(history) >= size(image.layers) && history.all(h, !h.CreatedBy.endsWith('…'))
      - {id: inventory, title: The SBOM lists packages, expr: size(sbom.packages) > 0}
      - id: verifier
        title: The verifier passed this host
        expr: >-
          summary.status == 'passed' && hosts.filter(h, h.component == 'aip-host-hermes-agent')
            .map(h, [h.status, h.user, h.entrypoint, h.version]) == [['passed', image.user, image.entrypoint, image.version]]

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
        about: >-
          Yours: the script only counts the capabilities. Read them from the registry while the fleet is up, and save
          `{manifest_digest, schemas_digest, support_map_digest, capabilities}` as evidence/q3/catalogue.json.
        identity:
          contract.manifest_digest: catalogue.manifest_digest
          contract.catalogue_digest: sha256('catalogue')
          contract.schemas_digest: catalogue.schemas_digest
          contract.support_map_digest: catalogue.support_map_digest
          runtime.endpoints: catalogue.capabilities.map(c, c.id.split(':')[2]).distinct()
      routing:
        path: q3/routing.json
        format: json
        about: >-
          Yours: read `{admission, implementation_support, assignments, routes}` from the registry while the fleet is up,
          and save it as evidence/q3/routing.json.
      output: {path: q3/output.log, format: text, identity: *prepared}
      images_before:
        path: q3/images-baseline.json
        format: image
        identity:
          artifact.image_id: images_before.images.filter(i, i.labels[?'dev.getaip.component'].orValue('') == 'aip-host-hermes-agent').map(i, i.image_id)
          artifact.source_label: images_before.images.filter(i, i.labels[?'dev.getaip.component'].orValue('') == 'aip-host-hermes-agent').map(i, i.revision)
      images_after:
        path: q3/images.json
        format: image
        identity:
          artifact.image_id: images_after.images.filter(i, i.labels[?'dev.getaip.component'].orValue('') == 'aip-host-hermes-agent').map(i, i.image_id)
          artifact.source_label: images_after.images.filter(i, i.labels[?'dev.getaip.component'].orValue('') == 'aip-host-hermes-agent').map(i, i.revision)
      registry_before:
        path: q3/registry-baseline.json
        format: json
        identity:
          artifact.image_id: registry_before.product_versions.filter(v, v.version_id.startsWith('cver_hermes_agent_')).map(v, v.artifact_digest)
          contract.manifest_digest: registry_before.product_versions.filter(v, v.version_id.startsWith('cver_hermes_agent_')).map(v, v.manifest_digest)
      registry_after:
        path: q3/registry-final-state.json
        format: json
        identity:
          artifact.image_id: registry_after.product_versions.filter(v, v.version_id.startsWith('cver_hermes_agent_')).map(v, v.artifact_digest)
          contract.manifest_digest: registry_after.product_versions.filter(v, v.version_id.startsWith('cver_hermes_agent_')).map(v, v.manifest_digest)
      databases_before: {path: q3/database-baseline.json, format: json}
      databases_after: {path: q3/database-final-state.json, format: json}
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
      models: {path: q3/runtime-evidence/products/hermes-models.json, format: json, restricted: true}
      jobs: {path: q3/runtime-evidence/products/hermes-jobs.json, format: json, restricted: true}
      job_request: {path: q3/runtime-evidence/products/hermes-job-create-pending-approval.json, format: json, restricted: true}
      job_approval: {path: q3/runtime-evidence/products/hermes-job-create-approval-decision.json, format: json, restricted: true}
      job_replay: {path: q3/runtime-evidence/products/hermes-job-create.json, format: json, restricted: true}
      audit: {path: q3/runtime-evidence/products/upstream-audit.json, format: json, about: The requests that reached the fixture.}
      baseline: {path: q3/runtime-evidence/products/summary.json, format: json}
      # These probes must fail, and then leave an empty file or a failure, so they are read as text.
      refused: {path: q3/runtime-evidence/products/negative-*.json, format: text}
      lease_expired: {path: q3/expired_lease_*.json, format: text}
      database_down: {path: q3/database_outage_*.json, format: text}
      restarted: {path: q3/graceful_restart_*.json, format: json}
      after_kill: {path: q3/sigkill_recovery_*.json, format: json}
      database_back: {path: q3/database_recovery_*.json, format: json}
      # The other products' responses, of which this record says nothing.
      cal: {path: q3/runtime-evidence/products/cal-*.json, format: json, optional: true}
      chatwoot: {path: q3/runtime-evidence/products/chatwoot-*.json, format: json, optional: true}
      crewai: {path: q3/runtime-evidence/products/crewai-*.json, format: json, optional: true}
      dify: {path: q3/runtime-evidence/products/dify-*.json, format: json, optional: true}
      twenty: {path: q3/runtime-evidence/products/twenty-*.json, format: json, optional: true}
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
      services: {path: q3/compose-ps.jsonl, format: jsonl}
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
        - negative-provider-auth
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
      - id: same-image
        title: The fleet had the image before and after the matrix
        expr: >-
          [images_before, images_after].all(fleet, size(fleet.images.filter(i, i.labels[?'dev.getaip.component'].orValue('') == 'aip-host-hermes-agent')) == 1)
      - id: registered
        title: Before and after the matrix, the registry had one qualified, active version, and its replicas were ready and leased
        expr: >-
          [registry_before, registry_after].all(registry,
            cel.bind(versions, registry.product_versions.filter(v, v.version_id.startsWith('cver_hermes_agent_')),
            cel.bind(replicas, registry.product_replicas.filter(r, r.replica_id.contains('hermes') || r.version_id.contains('hermes')),
              versions.map(v, [v.status, v.supply_chain_qualified, size(v.artifact_digest) > 0, size(v.manifest_digest) > 0]) == [['active', true, true, true]]
              && size(replicas) > 0 && replicas.all(r, r.version_id == versions[0].version_id && r.status == 'ready' && r.lease_remaining_ms > 0))))
      - id: own-database
        title: Its database had one owner throughout, who owns no other
        expr: >-
          cel.bind(owners, (databases_before + databases_after).filter(d, d.database == 'hermes_acme_runtime').map(d, d.owner),
            size(owners) == 2 && owners[0] == owners[1] && size(owners[0]) > 0 && owners[0] != 'postgres'
            && size((databases_before + databases_after).filter(d, d.owner == owners[0])) == 2)
      - id: answered
        title: The two reads, the replay and every probe after a recovery completed
        expr: >-
          ([models, jobs, job_replay] + restarted + after_kill + database_back).all(response,
            cel.bind(statuses, fields(response, '(^|\\.)status$').filter(f, !f.path.contains('output')).map(f, string(f.value).lowerAscii()),
              'completed' in statuses && !sets.intersects(statuses, ['failed', 'cancelled', 'pending_approval'])))
      - id: failed-closed
        title: No probe completed without credentials, a lease or the database
        expr: (refused + lease_expired + database_down).all(response, !response.text.matches('(?i)"status"\\s*:\\s*"completed"'))
      - id: same-action
        title: One action waited for approval, was granted it, and was replayed
        expr: >-
          cel.bind(ids, [job_request, job_approval, job_replay].map(response, fields(response, '(^|\\.)action_id$').map(f, f.value).filter(id, id != null).distinct()),
            size(ids[0]) == 1 && ids[0][0] != '' && ids[1] == ids[0] && ids[2] == ids[0])
          && fields(job_request, '(^|\\.)status$').exists(f, f.value == 'pending_approval')
          && fields(job_approval, '').exists(f, f.value == 'aip.approval.granted')
        covers: [job_create]
        controls: [action, approval]
      - id: routes
        title: The fixture saw all three routes, and accepted every request, each with authorization
        expr: >-
          sets.equivalent(audit.records.filter(a, a.product == 'hermes').map(a, [a.method + ' ' + a.path_and_query.split('?')[0], a.status, a.authorization_present]),
            [['GET /v1/models', 200, true], ['GET /api/jobs', 200, true], ['POST /api/jobs', 201, true]])
      - id: one-mutation
        title: The replayed mutation reached the fixture once, with an idempotency key
        expr: audit.records.filter(a, a.product == 'hermes' && a.method == 'POST').map(a, a.idempotency_key_present) == [true]
        covers: [job_create]
        controls: [idempotency]
      - id: failure-order
        title: Each outage came before its recovery, and the matrix ran to its end
        expr: >-
          size(matrix) > 0 && matrix[size(matrix) - 1].case == 'complete'
          && matrix.all(i, row, {'sigkill_recovery_': 'expired_lease_', 'database_recovery_': 'database_outage_'}[?row.case.split('hermes-')[0]]
               .optMap(outage, matrix.slice(0, i).exists(before, before.case == outage + 'hermes-' + row.case.split('hermes-')[1])).orValue(true))
      - {id: events, title: The containers' events are on record, expr: "events.exists(e, has(e.Action))"}
      - {id: summary, title: Both scripts report a pass, expr: "summary.status == 'passed' && summary.?exit_code.orValue(0) == 0 && baseline.status == 'passed'"}
      - id: torn-down
        title: The teardown, which cannot fail the script, reported no error
        expr: teardown.lines.filter(line, line.matches('(?i)\\b(error|failed|still in use)\\b')) == []
        fix: remove what it left before the cleanup gate takes its listing
        severity: warning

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
        about: >-
          Yours: no probe states what it talked to. Save `{connector_image_id, endpoints, hermes, model, native_marker}`
          as evidence/q4/setup.json.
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
        about: Save what `aip-hermes-smoke` prints as health.json, and collect it.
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
        about: Save what `aip-hermes-chat-smoke` prints as chat.json, and collect it.
        identity: {model.id: chat.model}
        cases:
          each: "[chat]"
          name: "'chat/' + it.endpoint_id"
          status: >-
            it.handshake.status == 'accepted' && it.health.status == 'ok' && it.chat.status == 'completed' && it.chat.action_id != '' && it.chat.content.trim() != ''
          covers: it.chat.capability_id.split(':')[3]
      native:
        path: q4/native-chat.json
        format: json
        about: Save what `getaip-server-hermes-chat-smoke` prints as native-chat.json, and collect it.
        identity:
          model.id: native.model
          runtime.endpoints: native.endpoints.map(e, e.endpoint_id)
        cases:
          each: native.endpoints
          name: "'native/' + it.endpoint_id"
          status: >-
            native.daemon.capability_count > 0 && it.handshake.status == 'accepted'
            && [it.health, it.chat].all(call, call.status.lowerAscii() == 'completed' && call.action_id != '' && call.capability_id.split(':')[2] == it.endpoint_id)
            && it.health.output.status == 'ok' && it.chat.content.trim() == setup.native_marker.replace('{endpoint_id}', it.endpoint_id)
          covers: "[it.health, it.chat].map(call, call.capability_id.split(':')[3])"
      mcp:
        path: q4/mcp.json
        format: json
        about: Save what `getaip-server-hermes-mcp-smoke` prints as mcp.json, and collect it.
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
        about: Save what `getaip-server-hermes-operator-smoke` prints as operator.json, and collect it.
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
        expr: >-
          chat.endpoint_id in setup.endpoints && chat.chat.capability_id.split(':')[2] == chat.endpoint_id
          && sets.equivalent(health.aip_results.map(r, r.capability_id.split(':')[2]), setup.endpoints)
          && mcp.endpoints.all(e, e.health.endpoint_id == e.endpoint_id)
      - id: answering-model
        title: Each reply that names its model came from the one on record
        expr: >-
          ([chat.chat.?raw_model.orValue(null)] + native.endpoints.map(e, e.chat.?raw_model.orValue(null)) + mcp.endpoints.map(e, e.chat.?model.orValue(null)))
            .filter(model, model != null && !(model in [setup.model.id] + setup.model.?answers_as.orValue([]))) == []
        fix: correct the route; if the provider answers under another name for this model, list it as model.answers_as in setup.json
      - &expected-case
        id: expected-case
        title: The operator's answer and the delegated result are the record that was read independently
        expr: >-
          cel.bind(want, smoke.expected_case, size(want.case_id) > 0 && smoke.endpoints.all(e,
            cel.bind(stored, e.delegation.business_output.case,
              [e.operator.output, {'case_id': stored.case_id, 'case_status': stored.case_status, 'customer_email': stored.email,
                                   'order_id': stored.orders[0].order_id, 'charge_ids': stored.charges.map(c, c.charge_id)}]
                .all(got, ['case_id', 'case_status', 'customer_email', 'order_id'].all(field, got[field] == want[field])
                  && got.charge_ids.sort() == want.charge_ids.sort()))))
      - &own-actions
        id: own-actions
        title: No two endpoints, and no operator and its child, share an action or an approval
        expr: >-
          cel.bind(ids, smoke.endpoints.map(e, [e.operator.action_id, e.operator.approval_id, e.operator.downstream_action_id,
                                               e.delegation.parent_action_id, e.delegation.child_action_id]).flatten(),
            size(ids.distinct()) == size(ids))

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
        about: >-
          Yours: save `{connector_image_id, endpoints, hermes, model, claims_isolation, allowed_tools, downstream_credentials}`
          as evidence/q5/setup.json, with the names of credentials and never their values.
        fixture: setup.hermes.kind != 'live' || setup.model.kind != 'live'
        identity: *upstream
      smoke:
        path: q5/operator.json
        format: json
        about: Run `getaip-server-hermes-operator-smoke` anew, save what it prints as operator.json, and collect it.
        identity: *operated
        cases: *operator-cases
      steps:
        path: q5/steps.jsonl
        format: jsonl
        about: "Yours: write a line `{case, status, recorded_at}` to evidence/q5/steps.jsonl for each of the ten steps that this gate requires."
        cases: {each: steps, name: it.case, status: it.status, time: it.recorded_at, covers: "'operator'", failure: "it.?failure.orValue('')"}
      durable:
        path: q5/durable.json
        format: json
        restricted: true
        about: "Yours: read each endpoint's action back through the native lifecycle, and save them by endpoint as evidence/q5/durable.json."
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
      - *expected-case
      - *own-actions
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
        about: >-
          Yours: after teardown, have someone else list what is left, and save
          `{run_id, recorded_by, containers, volumes, networks, provider_resources, retained}` as evidence/cleanup/residual.json.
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
    - The files marked "Yours" were read from the systems that they describe.
    - The live cases were chosen by risk, and each coverage row has a decision with its owner.
    - The image's signature, vulnerabilities, licences and provenance are decided elsewhere, or do not matter here.
