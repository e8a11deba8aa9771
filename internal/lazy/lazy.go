// Package lazy puts off work that most commands never need, and that each would pay for at its start.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles the expression when it is first asked for.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
