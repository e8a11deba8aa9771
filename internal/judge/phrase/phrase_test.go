package phrase

import "testing"

func TestFind(t *testing.T) {
	for phrase, texts := range map[string]map[string]bool{
		"production-ready": {
			"Production Ready!": true, "productionready": true, "PRODUCTION\n   ready": true, "**production**‑_ready_": true,
			"pro\u00adduction\u200b-ready": true, "production&#45;re&#97;dy": true, "[production](https://example.test) ready": true,
			"production<!-- x -->-ready": true, "ｐｒｏｄｕｃｔｉｏｎ ready": true, "prоduction-ready": true, "`production ready`": true,
			"Not tried in production. Ready for staging.": false, "reproduction ready": false, "production readiness": false,
		},
		"all N capabilities live verified": {
			"All 35 capabilities live verified": true, "all thirty-five capabilities were live-verified": true,
			"all capabilities live verified": true, "3 capabilities live verified": false,
		},
		"conformant": {"It is Conformant.": true, "conformance tests ran": false},
		"本番対応":       {"これは本番対応です": true, "本番では未確認": false},
	} {
		for text, want := range texts {
			if got := len(Prepare(text).Find(phrase)) > 0; got != want {
				t.Errorf("%q in %q: %v, want %v", phrase, text, got, want)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("all N things")
	f.Add("exactly-once. Really")
	f.Fuzz(func(_ *testing.T, phrase string) { Prepare(phrase).Find(phrase) })
}
