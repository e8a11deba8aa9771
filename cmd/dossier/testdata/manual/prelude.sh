# What the set-up of each page may use. See TestManualRuns.

# needs COMMAND... skips the page unless that command works.
needs() { "$@" > /dev/null 2>&1 || exit 77; }

# afterwards runs after the page's commands, to check what they left.
afterwards() { :; }

commit() {
  needs git version
  git init -q
  git add .
  git -c user.name=t -c user.email=t@example.test commit -qm first
}

widget() { cp -R "$CHECKOUT/testdata/widget/." "$1"; }

# gh stands in for `gh attestation trusted-root`.
gh() { printenv TRUSTED_ROOT; }

# A viewer runs in the background, on a free port, and $VIEWER is the address of the latest.
viewers=()
trap 'for pid in ${viewers[@]+"${viewers[@]}"}; do kill "$pid"; done; wait' EXIT
program=$(command -v dossier)
dossier() {
  if [ "$1" != serve ]; then
    "$program" "$@"
    return
  fi
  local said=$SCRATCH/viewer${#viewers[@]}
  mkfifo "$said"
  "$program" "$@" --listen 127.0.0.1:0 > "$said" &
  viewers+=($!)
  read -r _ _ VIEWER _ < "$said"
  VIEWER=${VIEWER%/}
}
