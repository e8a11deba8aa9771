package pages

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/table"
)

// role is why the record names a file.
type role struct {
	word       string // rules, judged, historical or retained
	gate       string
	why        string
	declared   *record.GateFile
	restricted bool
}

func (v *view) assignRoles() {
	v.roles = map[string]role{}
	for _, file := range []string{record.CampaignPath, record.ReleasePath, record.SetPath, record.RedactionsPath, record.HistoryPath} {
		v.roles[file] = role{word: "input"}
	}
	restricted := slices.Clone(v.Restricted)
	for _, gate := range slices.Backward(v.Gates) {
		for _, a := range gate.Attempts {
			word := "judged"
			if a.Result == record.Historical {
				word = "historical"
			}
			v.roles[a.File], v.roles[a.Output] = role{word: word, gate: gate.ID}, role{word: word, gate: gate.ID}
			if a.Receipt == nil {
				restricted = append(restricted, a.File)
				continue
			}
			folder := path.Dir(a.File)
			v.attemptIn[folder] = a.Receipt.Attempt
			for _, collected := range a.Receipt.Files {
				v.roles[folder+"/"+collected.Name] = role{word: "collected", gate: gate.ID}
			}
		}
		for _, file := range gate.Files {
			if v.roles[file.Path] = (role{word: "judged", gate: gate.ID, declared: file}); file.Restricted {
				restricted = append(restricted, file.Path)
			}
		}
	}
	for _, kept := range v.Kept {
		for _, file := range kept.Files {
			v.roles[file] = role{word: kept.Kind, gate: kept.Gate, why: kept.Why}
		}
	}
	for _, c := range v.Components {
		for _, file := range v.filesUnder(c.Folder) {
			v.roles[file.Path] = role{word: "component", gate: c.Gate}
		}
	}
	for _, file := range restricted {
		r := v.roles[file]
		r.restricted = true
		v.roles[file] = r
	}
}

// fileStanding is what became of some files of the evidence.
type fileStanding struct {
	word, meaning string
	files         []string // in order
}

func (v *view) fileStandings() [4]fileStanding {
	return [...]fileStanding{
		{"counted", "counted in the result", v.Account.Judged},
		{"set aside", "set aside by the publisher", v.Account.SetAside},
		{"history", "of earlier runs on other source code", v.Account.History},
		{"not read", "read by no rule, and only searched for failures", v.Account.NotRead},
	}
}

// roleText says in a word what became of a file.
func (v *view) roleText(file string) string {
	r := v.roles[file]
	if r.restricted {
		return "restricted"
	}
	for _, s := range v.fileStandings() {
		if _, found := slices.BinarySearch(s.files, file); found {
			return s.word
		}
	}
	return cmp.Or(r.word, "not named")
}

// account says of every file of the evidence what became of it.
func (v *view) account() *table.Table {
	all := v.fileStandings()
	return table.ListOf(only(all[:], func(s fileStanding) bool { return len(s.files) > 0 }), table.Idle, func(row *table.Row, s fileStanding) {
		row.Link(counted(len(s.files), "file"), v.chapterHref("files")).Text(" " + s.meaning)
	})
}

func (v *view) filesChapter() chapter {
	var size int64
	for _, file := range v.Files {
		size += file.Size
	}
	list := table.Of(v.Files, []string{"File", "Role", "Size"}, func(row *table.Row, file record.File) {
		row.Cell().Link(shortPath(file.Path), v.fileHref(&file)).Note().Code(file.Digest)
		row.Word(v.roleText(file.Path), table.Plain).Word(sizeText(file.Size), table.Plain)
	}).As(table.Stack)
	return chapter{name: "files", tab: "Files", title: "Files",
		lead: counted(len(v.Files), "file") + ", " + sizeText(size) + ". The evidence root is the SHA-256 of the list of their names and digests.",
		sections: []section{
			{id: "all", table: list, rows: 200, search: &searchBox{kind: "files"}},
			{id: "pictures", title: "Pictures", table: v.gallery(record.EvidenceDir), rows: 12},
		}}
}

var pictureExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".webp"}

// gallery shows the pictures under a folder. It goes by their names, so that none has to be opened.
func (v *view) gallery(folder string) *table.Table {
	var pictures []string
	first, _ := slices.BinarySearchFunc(v.Files, folder, byPath)
	for _, file := range v.Files[first:] {
		if v.medium != linkedPages || !strings.HasPrefix(file.Path, folder) {
			break
		}
		if file.Size > 0 && slices.Contains(pictureExtensions, extension(file.Path)) && !v.roles[file.Path].restricted {
			pictures = append(pictures, file.Path)
		}
	}
	return table.Of(pictures, []string{"File"}, func(row *table.Row, file string) {
		v.fileLink(row.Cell(), file).Image("The picture in "+shortPath(file), v.rawHref(file))
	})
}

// fileNotes adds what the judge found of a file besides its content.
func (v *view) fileNotes(row *table.Row, f *record.GateFile) {
	if f.Corrupt {
		row.Note().State("corrupt", table.Bad)
	}
	if f.Restricted {
		row.Note().State("restricted", table.Idle).Text(" and never quoted")
	}
	if tie := f.Describes; tie != nil {
		tone := map[string]table.Tone{"this image": table.OK, "another image": table.Bad}[tie.Answer]
		v.fileLink(row.Note().Text("Compared with "), tie.Image).Text(": ").State(tie.Answer, cmp.Or(tone, table.Warn))
		row.Note().Text(capitalised(tie.Reason))
		if tie.Answer == "by layers only" {
			some(row, tie.Layers, 20, func(layer string) { row.Code(layer) })
		}
	}
	switch f.Signature {
	case "":
	case "verified":
		row.Note().State("signed", table.OK).Text(" by " + cmp.Or(f.Signer, "the key that the campaign names"))
	case "unchecked":
		row.Note().State("signature unchecked", table.Warn).Text(" because the campaign names no key for it")
	case "unsigned":
		row.Note().State("unsigned", table.Warn)
	default:
		row.Note().State("signature "+f.Signature, table.Bad)
	}
	if len(f.Suppressed) > 0 {
		row.Note().Link("VEX sets aside "+counted(len(f.Suppressed), "finding"), v.artifactHref(f.Path))
	}
}
