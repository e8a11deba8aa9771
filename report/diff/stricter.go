package diff

import (
	"slices"
	"strconv"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/expr"
)

// Any difference between two campaigns is a regression unless it is listed here, so a key that the
// campaign gains later is covered from the start. In these paths, * is a name that the user chose.
var (
	// demands ask for more when they are added.
	demands = []string{
		"cleanup", "requirements", "requirements.required", "reruns", "coverage", "coverage.count", "coverage.catalogue.contract.*",
		"secrets.patterns.*", "review.required", "review.checklist.*",
		"gates.*", "gates.*.checks.*", "gates.*.binds.*", "gates.*.legs.*", "gates.*.require.count", "gates.*.require.cases.*",
		"gates.*.vulnerabilities", "gates.*.vulnerabilities.max_age", "gates.*.licenses", "gates.*.sbom", "frameworks.*", "gates.*.licenses.deny.*",
		"gates.*.files.*", "gates.*.files.*.format", "gates.*.files.*.identity.*", "gates.*.files.*.cases",
		"gates.*.files.*.fixture", "gates.*.files.*.describes", "gates.*.files.*.key",
	}
	// allowances ask for more when they are removed.
	allowances = []string{
		"secrets.allow.*", "secrets.on_find", "review.reviewers.*", "gates.*.optional", "gates.*.waivable", "gates.*.retries",
		"gates.*.require.not_applicable.*", "gates.*.checks.*.severity", "gates.*.files.*.optional", "gates.*.files.*.by_layers",
		"gates.*.vulnerabilities.only_fixable", "gates.*.licenses.allow_unknown", "gates.*.licenses.except.*",
	}
	// acceptLists accept anything while they are empty, and else only what they list.
	acceptLists = []string{"gates.*.signers.*", "gates.*.licenses.allow.*"}
	// demandLists hold everywhere while they are empty, and else only for what they list.
	demandLists = []string{"identity.*.for.*"}

	// tighter says of a changed value whether the new one asks for more.
	tighter = map[string]func(was, is string) bool{
		"gates.*.require.count":           higher,
		"review.required":                 higher,
		"gates.*.retries":                 later("report", "disclose"),
		"gates.*.vulnerabilities.fail_on": later("critical", "high", "medium", "low"),
		"gates.*.vulnerabilities.max_age": shorter,
		"gates.*.checks.*.expr":           func(was, is string) bool { return expr.Implies(is, was) },
	}
)

// asksMore reports whether the change to the child of that name can only make fewer releases pass.
func asksMore(pattern, name string, before, after *rule) bool {
	was, is := before.children[name], after.children[name]
	switch {
	case was != nil && is != nil:
		return tighter[pattern] != nil && tighter[pattern](was.value, is.value)
	case slices.Contains(acceptLists, pattern):
		return was == nil && len(before.names) == 0 || is == nil && len(after.names) > 0
	case slices.Contains(demandLists, pattern):
		return was == nil && len(before.names) > 0 || is == nil && len(after.names) == 0
	case pattern == "phrases.*": // one that nothing proves is forbidden
		return was == nil && (is.children["proved_by"] == nil || len(is.children["proved_by"].names) == 0)
	case pattern == "identity.*" && was == nil:
		// The source's values count even if they are not listed, so to list one otherwise is to loosen it.
		kind, implied := campaign.SourceKinds.Get(name)
		return !implied || is.children["kind"].String() == string(kind) && is.children["per_gate"] == nil
	case was == nil:
		return slices.Contains(demands, pattern)
	}
	return slices.Contains(allowances, pattern)
}

func higher(was, is string) bool {
	a, _ := strconv.Atoi(was)
	b, _ := strconv.Atoi(is)
	return b > a
}

func shorter(was, is string) bool {
	a, _ := time.ParseDuration(was)
	b, err := time.ParseDuration(is)
	return err == nil && b < a
}

func later(order ...string) func(was, is string) bool {
	return func(was, is string) bool { return slices.Index(order, is) > slices.Index(order, was) }
}
