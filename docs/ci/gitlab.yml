default:
  image: golang:1.26
  before_script:
    - go install github.com/dossier/dossier/cmd/dossier@latest

unit:
  stage: test
  script:
    # Before a retry, say why in the project's variable RETRY_<pipeline id>.
    - dossier run --gate unit --retry "$(printenv "RETRY_$CI_PIPELINE_ID")" -- go test -json -count=1 ./...
  artifacts:
    when: always # so that a failure shows in the record; a retry replaces this job's artifacts
    paths: [evidence/]

# Artifacts of earlier stages are unpacked over one another, which merges the evidence.
record:
  stage: deploy
  when: always
  script:
    - dossier build -o record --key env://DOSSIER_KEY --set "source.commit=$CI_COMMIT_SHA" --junit verdict.xml --badge badge.svg
  artifacts:
    when: always
    paths: [record/, badge.svg]
    reports:
      junit: verdict.xml
