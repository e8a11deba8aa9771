package tap

import "github.com/dossier/dossier/internal/source"

// nextStream ends the stream before the line. A gate's results may not hold several, since one of them
// may be left from another run.
func (r *reader) nextStream(line source.Line) error {
	if r.search == nil {
		return source.Corrupt(line.Number, source.FixOneEach, "a second TAP stream follows the first")
	}
	r.endRun(line.Number)
	return nil
}

// endRun ends the open stream, or the open run of prove with all of its streams.
func (r *reader) endRun(line int) {
	end := r.endStream
	if r.prove != nil {
		end = r.endProve
	}
	r.ended = append(r.ended, end(line)...)
	r.prove, r.summed = nil, false
	r.reset()
}

// awaitsStream reports whether another plan or test would belong to the next stream.
func (r *reader) awaitsStream() bool {
	if p := r.prove; p != nil {
		// A script that is still running may print what looks like prove's result.
		return p.result != "" && (r.summed || !p.awaitsVerdict())
	}
	top := r.levels[0]
	return r.search != nil && top.planLine > 0 && top.points >= top.plan && top.buffered == nil
}

func (r *reader) reset() {
	r.levels, r.last, r.block, r.version, r.bailed, r.alarm = []*level{{}}, nil, 0, 0, false, source.Line{}
}
