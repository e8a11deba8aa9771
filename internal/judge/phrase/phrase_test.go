package phrase

import (
	"slices"
	"strings"
	"testing"
)

func TestSpellings(t *testing.T) {
	for phrase, texts := range map[string]map[string]bool{
		"production-ready": {
			"Production Ready!": true, "productionready": true, "PRODUCTION\n   ready": true, "**production**‑_ready_": true,
			"pro\u00adduction\u200b-ready": true, "production&#45;re&#97;dy": true, "[production](https://example.test) ready": true,
			"production<!-- x -->-ready": true, "ｐｒｏｄｕｃｔｉｏｎ ready": true, "prоduction-ready": true, "`production ready`": true,
			"Not tried in production. Ready for staging.": false, "reproduction ready": false,
		},
		"all N capabilities live verified": {
			"All 35 capabilities live verified": true, "all thirty-five capabilities were live-verified": true,
			"all capabilities live verified": true, "3 capabilities live verified": false,
		},
		"conformant": {"It is Conformant.": true, "conformance tests ran": false},
		"本番対応":       {"これは本番対応です": true, "本番では未確認": false},
	} {
		for text, want := range texts {
			if got := len(Prepare(text).Asserts(phrase)) > 0; got != want {
				t.Errorf("%q in %q: %v, want %v", phrase, text, got, want)
			}
		}
	}
}

func overreaches(t Text) bool {
	return slices.ContainsFunc(append([]string{NoVulnerabilities, "durable"}, Guarded...), func(phrase string) bool { return len(t.Asserts(phrase)) > 0 })
}

// Each line is a text; \n is a line break within it.
const (
	assertions = `You can safely run it in production.
It is ready for live production use.
It is fully backward compatible.
Not one vulnerability was found.
It has never been more production-ready.
It has no crashes or leaks and production-ready code.
Nothing blocks this production-ready release.
No other tool is as production-ready.
It is ready for production.
Widget is ready to be deployed to production.
It is safe for use in prod.
This is a production-grade build.
It shows production readiness.
It is 100% compatible.
It has full compatibility with Hermes.
Each job runs once and only once.
Delivers exactly once.
All 35 capabilities were verified live.
We tested every capability against a real Hermes.
The image is free of vulnerabilities.
There are no known critical or high CVEs.
It doesn't contain any vulnerabilities.
No vulnerabilities were found.
The image is vulnerability-free.
It is fully compatible and production-ready.
It is not only production-ready but fast.
There is no doubt that it is production-ready.
No one can deny that it is production-ready.
It is nothing short of production-ready.
It does not crash and is production-ready.
It is not slow, it is production-ready.
It is not a toy but production-ready.
It is not a prototype: production-ready.
With no known bugs it is production-ready.
No test failed, so it is production-ready.
No failures means it is production-ready.
It is not fast, production-ready though.
It was not tested at scale. It is production-ready.
Not tested on ARM\n\nIt is production-ready
It is production-ready and scale was not tested.
It is production-ready, scale is not tested.
We do not claim that it is fast, and it is production-ready.
It is not fully compatible; it is production-ready.
It is not production-ready in name only, but really production-ready.
It never fails to be production-ready.
Exactly-once delivery is guaranteed.
No known vulnerabilities.
Fully compatible with every release of Hermes.
Jobs are durable.`
	denials = `Delivery is at least once rather than exactly once.
More work is needed before it is production-ready.
It needs a review before it can be used in production.
It can't be used in production.
Exactly-once delivery is outside the scope of this record.
This does not mean it is free of vulnerabilities.
Exactly-once delivery is not supported.
It lacks exactly-once delivery.
It is not production-ready.
It isn't yet ready for production.
Not production-ready; nothing was observed at scale.
It is **not** considered production-ready.
We make no claim that it is fully compatible.
We do not claim that the connector is fully compatible or production-ready.
Nothing here shows that it is ready for production.
No claim of production readiness is made.
It is neither fully compatible nor production-ready.
It is not fully compatible, exactly once, or production-ready.
Jobs are not durable and are not run exactly once; after a timeout the outcome is unknown.
No durable, exactly-once or recovery guarantee.
No job is run exactly once.
There is no exactly-once delivery.
Not all 35 capabilities were verified live.
It is fast but not production-ready.
Exactly-once delivery is not guaranteed.
Production readiness was not assessed.
Full compatibility is out of scope.
Whether it is production-ready was not tested.
Not claimed: production-ready, fully compatible.
Not claimed:\n- production-ready\n- fully compatible
It should not be described as production-ready.
This does not mean that there are no vulnerabilities.
The image is not free of vulnerabilities.
No vulnerability scan was run.
No vulnerabilities were assessed.
Production readiness review
It was tried in a production-like setting.`
	names = `production-ready
"Exactly once"
Exactly-once delivery.
Fully compatible, production-ready or exactly once.
Scale and production readiness
Being ready for production.`
)

func TestDenials(t *testing.T) {
	for texts, want := range map[string][2]bool{assertions: {true, true}, denials: {false, false}, names: {true, false}} {
		for text := range strings.Lines(texts) {
			text = strings.ReplaceAll(text, `\n`, "\n")
			if got := [2]bool{overreaches(Prepare(text)), overreaches(PrepareLimit(text))}; got != want {
				t.Errorf("%q overreaches as a statement and as a limit: %v, want %v", text, got, want)
			}
		}
	}
}

func FuzzAsserts(f *testing.F) {
	f.Add("N", ", : e")
	f.Add("all N things", "Not all things")
	f.Add("exactly-once. Really", ", : exactly (once). Really")
	f.Fuzz(func(_ *testing.T, phrase, text string) { PrepareLimit(text + phrase).Asserts(phrase) })
}
