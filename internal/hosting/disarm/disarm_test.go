package disarm

import (
	"strings"
	"testing"
)

func TestIsActive(t *testing.T) {
	const script = `<script xmlns="http://www.w3.org/1999/xhtml">alert(1)</script>`
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{"report.HTML", "", true},
		{"report.html.bak", "text", true},
		{"chart.svg", "", true},
		{"report", "\n<html><script>alert(1)</script></html>", true},
		{"junit.xml", "<a>" + script + "</a>", true},
		{"junit.xml", "\ufeff<a>" + script + "</a>", true},
		{"junit.xml", strings.Repeat(" ", 5000) + script, true},
		{"junit.xml", "\xff\xfe<\x00a\x00>\x00", true},
		{"junit.xml", `<x:script xmlns:x="&#104;ttp://www.w3.org/2000/svg"/>`, true},
		{"junit.xml", `<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><testsuite/>`, true},
		{"junit.xml", `<?xml version="1.0"?><!DOCTYPE t [<!ENTITY e "">]><t/>`, true},
		{"junit.xml", `<?xml version="1.0"?><testsuite><![CDATA[` + script + `]]></testsuite>`, false},
		{"junit.xml", "\ufeff" + `<?xml version="1.0" encoding="utf-8"?><testsuite/>`, false},
		{"html/run.log", "printed " + script, false},
		{"empty.txt", "", false},
	} {
		if got, err := IsActive(c.name, strings.NewReader(c.content)); got != c.want || err != nil {
			t.Errorf("%s, %.40q: %t, %v", c.name, c.content, got, err)
		}
	}
}

func TestTextKeepsNoMarkup(t *testing.T) {
	var page strings.Builder
	if err := AsText(&page, strings.NewReader("</pre><script>a && b</script>\x00")); err != nil || !strings.Contains(page.String(), "<pre>&lt;/pre&gt;&lt;script&gt;a &amp;&amp; b&lt;/script&gt;</pre>") {
		t.Error(page.String(), err)
	}
}
