#!/usr/bin/env bash
# A deploy gate that needs no dossier. It admits an image only if a signed summary says PASSED of
# that very digest, under the rules that the gate has pinned.
#
#   deploy.sh IMAGE SUMMARY PUBLIC_KEY CAMPAIGN
#
# RESOURCE and VERIFIER are the URIs that the summary must name. A summary cannot be withdrawn, so it
# counts for MAX_AGE_DAYS only. NOW is the present, in seconds.
set -euo pipefail
image=$1 summary=$2 key=$3 campaign=$4
refuse() { echo "refused $image: $1"; exit 1; }

# An image's digest is that of its manifest's bytes, so cosign can check them as a blob.
manifest=$(mktemp)
trap 'rm "$manifest"' EXIT
crane manifest "$image" >"$manifest"
cosign verify-blob-attestation --key "$key" --bundle "$summary" --insecure-ignore-tlog \
	--type https://slsa.dev/verification_summary/v1 "$manifest" || refuse "no signed summary names it"

# cosign checks the signature and the subject, and not what is said.
# By default the resource is the image's repository, or the campaign's product.
repository=$(sed -E 's/@.*//; s/:[^:/]*$//' <<<"$image")
product=$(sed -nE 's/^name: *"?([^" #]*).*/\1/p' "$campaign")
fault=$(jq -r --arg rules "$(sha256sum <"$campaign" | cut -c1-64)" --arg verifier "${VERIFIER:-urn:dossier:verifier}" \
	--arg resource "${RESOURCE:-oci://$repository}" --arg product "${RESOURCE:-urn:dossier:product:$product}" \
	--argjson now "${NOW:-$(date +%s)}" --argjson days "${MAX_AGE_DAYS:-7}" '
	def seconds: sub("\\.[0-9]+"; "") | fromdate;
	.dsseEnvelope.payload | @base64d | fromjson | .predicateType as $type | .predicate
	| if $type != "https://slsa.dev/verification_summary/v1" then "it is no summary"
	elif .verifier.id != $verifier then "the summary is by another verifier"
	elif .resourceUri != $resource and .resourceUri != $product then "the summary is for another resource"
	elif .verificationResult != "PASSED" or all(.verifiedLevels[]; . != "DOSSIER_PASSED") or .policy.digest.sha256 != $rules
		then "it did not pass under these rules"
	elif (.policy.annotations.validUntil // "9999-01-01T00:00:00Z" | seconds) < $now then "its claim or a waiver has run out"
	elif (.timeVerified | seconds) + $days * 86400 < $now then "the summary is too old"
	else "none" end' "$summary") || fault="the summary cannot be read"
[ "$fault" = none ] || refuse "$fault"

# Deploy the digest: the tag may have moved by now.
echo "admitted ${image%@*}@sha256:$(sha256sum <"$manifest" | cut -c1-64)"
