package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
)

// Each answer has ID~REVISION=TITLE/TEXT for every requirement, or a part of the refusal.
var requirementLists = map[string]string{
	"ID,Title\nREQ-1,Reads numbers\n\nREQ-2,\"Reads dates, too\"\n":                                  "REQ-1~=Reads numbers/ REQ-2~=Reads dates, too/",
	"Summary,Issue id,Issue key,Labels,Labels,Description\nReads,10001,CALC-5,a,b,\"# X-1\nmore\"\n": "CALC-5~=Reads/# X-1\nmore",
	"sep=;\nWidget;1.4;\nReq. ID;Requirement;Rev\n1 Parser;;\nR1;It reads.;B\n":                      "R1~B=It reads./",
	"uid,text,header,active,normative\nR1,It reads.,,True,True\nR2,Gone.,,False,True\n":              "R1~=It reads./",
	"# Widget\n## REQ-1: Reads\nAll of them.\n```\n# REQ-9 no\n```\n## Prints [SYS-UI-2.1]\n":        "REQ-1~=Reads/All of them.\n```\n# REQ-9 no\n``` SYS-UI-2.1~=Prints/",
	"## 3.1 **R7** Reads\n\nREQ-2 Prints\n======\nText.\n":                                           "R7~=Reads/ REQ-2~=Prints/Text.",
	"### UTF-8 input\n`req~reads-text~2`\n\nIt does.\n### Prints\n\n**UID**: REQ-3\n":                "req~reads-text~2=UTF-8 input/It does. REQ-3~=Prints/",
	"ID,Title\n---,---\nR1,Reads\nTotal,\n":                                                          "R1~=Reads/",
	"Req. No.,Requirement Description\nR1,Reads\n":                                                   "R1~=Reads/",
	"## Requirement REQ-1: Reads\n## REQ-2—Prints\n## REQ-3\tReplaces REQ-9\nSee REQ-8.\n":           "REQ-1~=Reads/ REQ-2~=Prints/ REQ-3~=Replaces REQ-9/See REQ-8.",
	"## REQ-1 Reads\n## Prints - REQ-2\n":                                                            "line 2: \"REQ-2\" looks like a requirement",
	"## REQ-1 Reads\n## Req 2: Prints\n":                                                             "line 2: \"Req 2\" looks like a requirement",
	"## REQ-1 Reads\n## Later\n- **REQ-2**: Prints\n":                                                "line 3: \"REQ-2\" looks like a requirement",
	"## REQ-1 Reads\n## Prints\nText.\n\nID: REQ-2\n":                                                "line 5: \"REQ-2\" looks like a requirement",
	"Summary,Work item id,Work item key,Custom field (Revision)\nReads,10001,CALC-5,2\n":             "CALC-5~2=Reads/",
	"ID;Title;Type\nP-1;Safety;Heading\nP-2;Heading is shown;Requirement\n":                          "P-2~=Heading is shown/",
	"Object Identifier,Object Heading,Object Text\nS_2,,It reads.\n":                                 "S_2~=It reads./",
	"Summary,Issue key,Points\nReads,R1,3\nTotal,,3\n":                                               "R1~=Reads/",
	"Req #,ReqTitle\nR1,Reads\n":                                                                     "R1~=Reads/",
	"SRS ID,Requirement\nR1,Reads\n":                                                                 "R1~=Reads/",
	"ID,Title\nREQ 1,Reads\nPart 2,\nREQ 2,\n":                                                       "REQ 1~=Reads/ REQ 2~=/",
	"REQ-1 Reads\n---\n- all\n":                                                                      "REQ-1~=Reads/- all",
	"Nummer;Titel\nR1;Liest\n":                                                                       "no row names a column of IDs",
	"ID,Title\n":                                                                                     "no requirement",
	"# Notes\nNothing here.\n":                                                                       "no requirement",
	"ID,Title\nREQ-1,a\nREQ-1,b\n":                                                                   "line 3: \"REQ-1\" is also on line 2",
	"ID,Title\nREQ-1,a\n,Reads dates\n":                                                              "line 3: the row has no ID",
	"ID,Title\nREQ-1,\"a\n":                                                                          "quote",
}

func TestRequirementLists(t *testing.T) {
	for text, want := range requirementLists {
		file, err := evidence.Read(strings.NewReader(text), "list", "requirements")
		if err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%q: %v, want %q", text, err, want)
			}
			continue
		}
		var got []string
		for _, r := range file.Facts.(*fact.Requirements).List {
			got = append(got, fmt.Sprintf("%s~%s=%s/%s", r.ID, r.Revision, r.Title, r.Text))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzRequirements(f *testing.F) {
	for text := range requirementLists {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := evidence.Read(strings.NewReader(text), "list", "requirements"); err == nil {
			for _, r := range file.Facts.(*fact.Requirements).List {
				if r.ID == "" || r.Line < 1 {
					t.Errorf("%+v has no ID or line", r)
				}
			}
		}
	})
}
