# A job that you already have. All that it must do is keep its reports under artifacts:paths.
unit:
  stage: test
  image: golang:1.26
  script:
    - mkdir -p reports/unit
    - go test -json -count=1 ./... > reports/unit/results.json
  artifacts:
    paths: [reports/]

# The new job. It gets the artifacts of all earlier stages, and runs only if they succeeded.
record:
  stage: .post
  image: golang:1.26
  script:
    - go install github.com/dossier/dossier/cmd/dossier@latest
    # Before a retry, say why in the project's variable RETRY_<pipeline id>.
    - dossier import reports --retry "$(printenv "RETRY_$CI_PIPELINE_ID")"
    - test -e campaign.yaml || dossier init
    - dossier build -o record --key env://DOSSIER_KEY --junit verdict.xml
  artifacts:
    when: always
    paths: [record/]
    reports:
      junit: verdict.xml
