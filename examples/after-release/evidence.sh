# Writes the example's evidence, all of it illustrative: made up in the shape of real tools' output.

# day OFFSET gives a date so many days from today.
day() { jq -nr --argjson days "$1" 'now + $days * 86400 | strftime("%Y-%m-%d")'; }

# junit [FAILURE] gives two cases, of which the second fails with that message.
junit() {
	echo "<testsuite name='illustrative'><testcase classname='clock' name='noon'/>"
	echo "<testcase classname='clock' name='leap'>${1:+<failure message='$1'/>}</testcase></testsuite>"
}

# scan DIGEST OFFSET [ADVISORY] gives a report as Grype writes it.
scan() {
	jq -n --arg digest "$1" --arg time "$(day "$2")T00:00:00Z" --arg id "${3:-}" '{
		matches: [select($id != "") | {vulnerability: {id: $id, severity: "Critical"}, artifact: {name: "tzdata", version: "1"}}],
		source: {type: "image", target: {userInput: "illustrative", manifestDigest: $digest}},
		descriptor: {name: "grype", version: "0.0.0", timestamp: $time}}'
}

# vex DIGEST ADVISORY gives the supplier's word that the image is not affected.
vex() {
	jq -n --arg digest "$1" --arg id "$2" '{
		"@context": "https://openvex.dev/ns/v0.2.0", "@id": "urn:illustrative", author: "illustrative", version: 1, timestamp: (now | todate),
		statements: [{vulnerability: {name: $id}, products: [{"@id": "pkg:oci/clock@\($digest)"}],
			status: "not_affected", justification: "vulnerable_code_not_in_execute_path"}]}'
}

# waiver OFFSET accepts the failing case until that day.
waiver() { echo "waived: {test: {clock.leap: {why: No leap second is due., owner: Clock team, until: $(day "$1")}}}"; }
