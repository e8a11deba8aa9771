package memory

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

// A number above this stands for no limit.
const unlimited = 1 << 50

func systemLimits() []limit {
	limits := groupLimits(os.DirFS("/"))

	// A ulimit counts what is mapped, and the runtime has mapped much that it will never touch.
	var mapped, data, other int64
	pages, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(pages), &mapped, &other, &other, &other, &other, &data) // else they count as 0
	own := measure().mapped
	add := func(resource int, setBy string, pages int64) {
		const spare = 48 << 20 // for the stacks of threads to come
		var r syscall.Rlimit
		if syscall.Getrlimit(resource, &r) == nil && r.Cur < unlimited {
			room := max(spare, int64(r.Cur)-pages*int64(os.Getpagesize())+own-spare)
			limits = append(limits, limit{bytes: int64(r.Cur), room: room, setBy: setBy, mostMapped: room + spare/4})
		}
	}
	add(syscall.RLIMIT_AS, "`ulimit -v`", mapped)
	add(syscall.RLIMIT_DATA, "`ulimit -d`", data)
	return limits
}

// groupLimits returns those of the process's control group and of the groups above it, in either version.
func groupLimits(root fs.FS) (limits []limit) {
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller]
		for group = path.Join("/", group, file); file != "" && group != "/"; {
			group = path.Dir(group)
			text, _ := fs.ReadFile(root, path.Join("sys/fs/cgroup", controller, group, file))
			if n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && n < unlimited {
				limits = append(limits, limit{bytes: n, room: n, setBy: "its container or control group"})
			}
		}
	}
	return limits
}
