# Qualifies one commit of a Hermes Agent plugin against one revision of its host.
#
#   HOST="--observe host.commit=$(git -C "$HERMES" rev-parse HEAD)"
#   dossier run --gate tests $HOST --collect junit.xml -- env -i HOME=… HERMES_HOME=… python -m pytest --junitxml=junit.xml
#   dossier run --gate validate $HOST -- hermes plugins validate .
#   dossier run --gate install-deps $HOST -- hermes plugins validate . --install-deps     (in a disposable environment)
#   dossier run --gate pin -- git ls-remote https://HOST/OWNER/PLUGIN.git
dossier: 1
name: plugin
title: Hermes Agent plugin

identity:
  source.commit: git
  host.commit: git
  host.version: text
  runtime.python: text

gates:
  - id: tests
    title: Isolated tests
    level: conformant
    proves: The plugin's behaviour in this host revision, with a synthetic home and loopback servers.
    cannot_prove: Live inference, dependency installation, chat delivery, or any other host or Python version.
    retries: disclose
    binds: [source.commit, host.commit]
    files:
      results: {path: tests/junit.xml, format: junit}
    require:
      cases: ["*"] # none may be skipped
    checks:
      - id: clean-environment
        title: The tests inherited no environment
        expr: size(receipt.command) > 1 && receipt.command[0].matches('(^|/)env$') && receipt.command[1] in ['-i', '--ignore-environment']
      - id: synthetic-home
        title: They had a home of their own, and no project plugins
        expr: >-
          ['HOME=.', 'HERMES_HOME=.', 'HERMES_BUNDLED_PLUGINS=.', 'HERMES_ENABLE_PROJECT_PLUGINS=false$']
            .all(setting, receipt.command.exists(word, word.matches('^' + setting)))
      - {id: pytest, title: pytest ran them, expr: "receipt.command.exists(word, word.matches('(^|/)pytest$'))"}

  - id: validate
    title: Validator
    level: conformant
    proves: That the source and its declared capabilities pass the host's validator, with dependencies already there.
    cannot_prove: That the dependencies install, or that the plugin is isolated from its host.
    retries: disclose
    binds: [source.commit, host.commit]
    files:
      output: {path: validate/output.log, format: text}
    checks:
      - &validated
        id: validated
        title: The validator ran and passed
        expr: "'validate' in receipt.command && output.lines.exists(line, line.contains('Validation passed'))"
      - &scan-safe
        id: scan-safe
        title: Its security scan says safe
        expr: output.lines.exists(line, line.matches('security scan\\W+safe\\b'))
      - &no-warnings
        id: no-warnings
        title: It gave no warning
        expr: output.lines.filter(line, line.matches('⚠|(?i)\\bwarn|private.core.import')) == []
        severity: warning # each one is shown to the reviewer, and none fails the gate

  - id: install-deps
    title: Validator with dependency installation
    level: conformant
    proves: That the host's package manager admits the plugin's dependencies.
    cannot_prove: That a catalogue has admitted the plugin.
    optional: true
    retries: disclose
    binds: [source.commit, host.commit]
    files:
      output: {path: install-deps/output.log, format: text}
    checks:
      - {id: installed, title: This run did install them, expr: "'--install-deps' in receipt.command"}
      - *validated
      - *scan-safe
      - *no-warnings

  - id: pin
    title: Catalogue pin
    proves: That a catalogue entry names this exact commit, and that a repository served it over HTTPS.
    cannot_prove: That a maintainer has reviewed or listed it, or that the repository needs no login.
    optional: true
    retries: disclose
    binds: [source.commit]
    files:
      entry:
        path: pin/entry.yaml
        format: yaml
        about: The catalogue entry, with `repo` and `sha`.
        identity: {source.commit: "string(entry.sha).matches('^[0-9a-fA-F]{40}$') ? entry.sha : ''"}
      refs: {path: pin/output.log, format: text, about: What `git ls-remote` printed.}
    checks:
      - {id: exact-pin, title: The pin is a whole commit ID, expr: "string(entry.sha).matches('^[0-9a-fA-F]{40}$')"}
      - id: published
        title: The entry's repository serves that commit
        expr: >-
          entry.repo.startsWith('https://') && entry.repo in receipt.command
          && refs.lines.exists(line, line.startsWith(string(entry.sha).lowerAscii() + '\t'))

  # The next two need real accounts. release.yaml excludes them, so every claim says that they were not shown.
  - id: live-inference
    title: Live inference
    level: isolated-live
    proves: That the real provider answered the plugin's requests.
    optional: true
    binds: [source.commit, host.commit]
    files:
      results: {path: live-inference/junit.xml, format: junit}

  - id: chat-delivery
    title: Chat delivery
    level: isolated-live
    proves: That a notice reached a real chat, and was not merely accepted by the host.
    optional: true
    binds: [source.commit, host.commit]
    files:
      results: {path: chat-delivery/junit.xml, format: junit}

# Jobs live in memory only, so a claim may not say these.
phrases:
  durable: {}
  survives a restart: {}
  subprocess isolation: {}
