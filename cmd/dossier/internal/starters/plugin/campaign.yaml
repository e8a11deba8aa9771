# Qualifies one commit of a Hermes Agent plugin against one revision of its host. In the plugin's checkout:
#
#   HOST="--observe host.commit=$(git -C "$HERMES" rev-parse HEAD) --observe host.path=$HERMES"
#   dossier run --gate tests $HOST --collect junit.xml -- env -i PATH=/usr/bin:/bin PYTHONPATH="$HERMES" \
#     HOME="$SCRATCH/home" HERMES_HOME="$SCRATCH/home" HERMES_BUNDLED_PLUGINS="$SCRATCH/empty-plugins" \
#     HERMES_ENABLE_PROJECT_PLUGINS=false "$PYTHON" -m pytest --junitxml=junit.xml tests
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
  host.path: {kind: text, per_gate: true}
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
        expr: receipt.command.join('\n').matches('^([^=\\n]*/)?env\\n(-i|--ignore-environment)\\n')
        fix: start the command with `env -i`
      - id: pytest
        title: pytest ran them
        expr: receipt.command.join('\n').matches('^.*\\n-.*\\n([A-Z_][A-Z0-9_]*=.*\\n)*([^=\\n]*/)?(python[0-9.]*\\n(-[BEsuq]+\\n)*-m\\n)?pytest(\\n|$)')
        fix: follow `env -i` and its settings with `python -m pytest`
      - id: whole-suite
        title: pytest ran every test that it found
        expr: >-
          receipt.command.transformList(i, word, word.matches('^(-k|-m|--(deselect|ignore|ignore-glob|lf|last-failed|co|collect-only)(=|$))|::')
            && word != '--ignore-environment' && receipt.command[?i + 1].orValue('') != 'pytest', word) == []
        fix: run it with no option that selects tests
      - id: synthetic-home
        title: They had a home of their own, and no other plugins
        expr: >-
          cel.bind(env, receipt.command.filter(word, word.matches('^[A-Z_]+=/')).groupBy(word, word.split('=')[0])
                          .transformMap(name, words, words[size(words) - 1].substring(size(name) + 1)),
            ['HOME', 'HERMES_HOME', 'HERMES_BUNDLED_PLUGINS'].all(name, name in env
              && !env[name].matches('/\\.\\.?(/|$)|^/(root|(home|Users|var/lib|var/home)/[^/]+)?(/\\.hermes(/.*)?)?/*$'))
            && cel.bind(scratch, env.HOME.substring(0, env.HOME.lastIndexOf('/')),
              env.HERMES_HOME.startsWith(scratch + '/') && env.HERMES_BUNDLED_PLUGINS.lastIndexOf('/') == size(scratch)
              && env.HERMES_BUNDLED_PLUGINS.startsWith(scratch + '/') && env.all(name, path, !name.endsWith('_SCRATCH') || path == scratch)))
          && receipt.command.filter(word, word.startsWith('HERMES_ENABLE_PROJECT_PLUGINS=')) == ['HERMES_ENABLE_PROJECT_PLUGINS=false']
        fix: make HOME, HERMES_HOME and HERMES_BUNDLED_PLUGINS folders in one scratch folder, and set HERMES_ENABLE_PROJECT_PLUGINS=false
      - id: no-credentials
        title: They were given no credential, and no setting but those of the isolation
        expr: >-
          receipt.masked == [] && receipt.command.filter(word, word.matches('^[A-Z_][A-Z0-9_]*=')).map(word, word.split('=')[0])
            .filter(name, !name.matches('^(PATH|HOME|HERMES_(HOME|BUNDLED_PLUGINS|ENABLE_PROJECT_PLUGINS)|\\w+_SCRATCH|TMPDIR|TZ|LANG|LC_(ALL|CTYPE|COLLATE|MESSAGES|NUMERIC|TIME)|PYTHON(PATH|DONTWRITEBYTECODE|HASHSEED|UNBUFFERED|UTF8|WARNINGS))$')) == []
        fix: leave the variable out; if it is harmless and the tests need it, add its name to this check
      - id: this-plugin
        title: The tests are those of this checkout
        expr: >-
          cel.bind(command, receipt.command, command.transformList(i, word, 'pytest' in command.slice(0, i).map(w, w.substring(w.lastIndexOf('/') + 1))
            && (word.matches('^(-c|--(rootdir|pyargs|confcutdir|config-file)(=|$))|^(-o|--override-ini=)?(pythonpath|testpaths|addopts)=.') || word.matches('^(/|~|\\.\\./)|/\\.\\./') && !command[i - 1].matches('^--(junit-?xml|basetemp|log-file)$')), word)) == []
        fix: run pytest in the plugin's checkout, on a relative path such as `tests`
      - id: this-host
        title: Python looked for the host in one folder, the one whose commit is stated
        expr: >-
          cel.bind(paths, receipt.command.filter(word, word.startsWith('PYTHONPATH=')).map(word, word.substring(11)),
            size(paths) == 1 && paths[0].matches('^[^:]+$') && paths[0] == receipt.identity[?'host.path'].orValue(paths[0]))
        fix: set PYTHONPATH to the host's checkout alone, and give the same path as --observe host.path=PATH
      - id: host-located
        title: The receipt says in which folder the host's commit was read
        expr: receipt.identity.exists(name, name == 'host.path')
        fix: run the gate with --observe host.path=PATH
        severity: warning
      - id: supported-versions
        title: The host is 0.22.5 or newer, on Python 3.11 to 3.14
        expr: >-
          identity['runtime.python'].matches('^3\\.1[1-4](\\.|$)') && identity['host.version'].matches('^v?([1-9]|0\\.(22\\.([5-9]|\\d\\d)|2[3-9]|[3-9]\\d|\\d{3}))')
        fix: test in a version that the plugin supports; if it now supports others, change this check

  - id: validate
    title: Validator
    level: conformant
    proves: That the source and its declared capabilities pass the host's validator, with dependencies already there.
    cannot_prove: That the dependencies install, or that the plugin is isolated from its host.
    retries: disclose
    binds: [source.commit, host.commit]
    files:
      output: {path: validate/output.log, format: text}
      logs: {path: validate/*.log, format: text, about: Standard output and standard error.}
    checks:
      - &validator
        id: validator
        title: The host's validator ran on this checkout
        expr: >-
          receipt.command.filter(word, !word.matches('^(-|\\w+=)|(^|/)env$')).join('\n')
            .matches('^((.*/)?uv\\nrun\\n)?(.*/)?hermes\\nplugins\\nvalidate\\n\\./?$') && !receipt.command.exists(word, word.matches('^(-C|--chdir|--directory)'))
        fix: run `hermes plugins validate .` in the plugin's checkout; a receipt cannot show what was at another path
      - &validated
        id: validated
        title: It passed, and reported no failure on the way
        expr: >-
          output.lines.exists(line, line.matches('^\\W*Validation passed'))
          && logs.map(log, log.lines).flatten().filter(line, line.matches('[✗✘×]|^Traceback|(?i)^\\W*error\\b|(validation|preparation|installation|resolution)\\W+failed|failed to |(could not|unable to) (install|prepare|resolve)')) == []
        fix: fix what the validator reports; it passes with the dependencies that were there even when it could not prepare new ones
      - &scan-safe
        id: scan-safe
        title: Its security scan says safe
        expr: output.lines.filter(line, line.contains('security scan')).map(line, line.matches('security scan\\W+safe\\b')).distinct() == [true]
      - &no-warnings
        id: no-warnings
        title: It gave no warning
        expr: logs.map(log, log.lines).flatten().filter(line, line.matches('⚠|(?i)\\bwarn|private.core.import')) == []
        fix: have the reviewer read each one
        severity: warning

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
      logs: {path: install-deps/*.log, format: text, about: Standard output and standard error.}
    checks:
      - {id: installed, title: This run was asked to install them, expr: "'--install-deps' in receipt.command"}
      - *validator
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
        about: Copy the catalogue entry, with its `repo` and `sha`, to evidence/pin/entry.yaml.
        identity: {source.commit: "string(entry.sha).matches('^[0-9a-fA-F]{40}$') ? entry.sha : ''"}
      refs: {path: pin/output.log, format: text, about: Record `git ls-remote REPO` with `dossier run --gate pin`.}
    checks:
      - {id: exact-pin, title: The pin is a whole commit ID, expr: "string(entry.sha).matches('^[0-9a-fA-F]{40}$')"}
      - id: published
        title: The entry's repository serves that commit
        expr: >-
          entry.repo.matches('^https://[^@]+$') && receipt.command[0].matches('(^|/)git$') && 'ls-remote' in receipt.command && entry.repo in receipt.command
          && refs.lines.exists(line, line.startsWith(string(entry.sha).lowerAscii() + '\t'))
        fix: push the commit to a branch or tag, and record `git ls-remote` of the entry's https address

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

# Jobs live in memory only, and inside the host's process, so a claim may not say these.
phrases:
  durable: {}
  survives a restart: {}
  subprocess isolation: {}

review:
  checklist:
    - The tests cover the plugin's limits, ownership, consent, failures and unloading, and their harness keeps them off the network.
    - Each warning of the validator was read.
    - The `hermes` and the Python that ran are those of the stated host revision and version.
    - Dependencies were installed in a disposable environment, or with its operator's approval.
    - The plugin's page says what it sends, runs in the background and stores, and that it is unofficial.
    - The pinned commit was reviewed, and can be cloned with no login.
