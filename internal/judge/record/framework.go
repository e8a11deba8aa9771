package record

// Framework says what the record shows for each control of a framework. It is no finding of compliance.
type Framework struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Edition  string    `json:"edition"`
	File     string    `json:"file,omitempty"` // set if the campaign brings its own mapping
	Controls []Control `json:"controls"`
}

// Control is one control and the evidence for it.
type Control struct {
	ID       string          `json:"id"`
	Summary  string          `json:"summary"`
	State    ControlState    `json:"state"`
	Evidence []string        `json:"evidence"`         // what gives it that state
	Caveat   string          `json:"caveat,omitempty"` // what supporting evidence leaves unshown
	Stated   *StatedEvidence `json:"stated,omitempty"`
}

// StatedEvidence is what a person tied to a control. Nothing has checked that it bears on it.
type StatedEvidence struct {
	Evidence []string `json:"evidence"`
	Why      string   `json:"why"`
}

// ControlState says how much a record shows of a control.
type ControlState string

// The states.
const (
	Supported  ControlState = "supported" // evidence of passed gates bears on it
	Stated     ControlState = "stated"    // a person says that evidence does
	NotShown   ControlState = "not_shown"
	OutOfScope ControlState = "out_of_scope" // no release evidence could show it
)
