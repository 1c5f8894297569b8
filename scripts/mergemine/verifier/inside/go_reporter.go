// Reports results from inside package testing, so that nothing that is printed can pass for one.
// go_overlay.py adds this file to the package, with the calls to it. It builds with Go 1.16 and later.

package testing

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
)

const reportDescriptor = 700

// The linker sets these.
var reportToken, reportCanary, reportDeselectFile string

type reportedTest struct {
	number int
	// Failures of its own, as against those that subtests hand up.
	failures int
}

type reporter struct {
	sync.Mutex
	// False in a copy of the test binary that a test has started.
	active     bool
	count      int
	deselected map[string]bool
	open       map[*common]*reportedTest
}

var reporting = reporter{deselected: map[string]bool{}, open: map[*common]*reportedTest{}}

func init() {
	var status syscall.Stat_t
	reporting.active = reportToken != "" && syscall.Fstat(reportDescriptor, &status) == nil
	syscall.CloseOnExec(reportDescriptor)
}

// send writes one line. Go keeps spaces and line breaks out of test names.
func (r *reporter) send(fields ...interface{}) {
	line := []byte("\n" + reportToken + " " + fmt.Sprintln(fields...))
	for r.active && len(line) > 0 {
		if written, err := syscall.Write(reportDescriptor, line); err == nil {
			line = line[written:]
		} else if err != syscall.EINTR {
			return
		}
	}
}

// begin adds the canary, and gives the function that ends the report.
func (r *reporter) begin(m *M) func() {
	if r.active {
		names, _ := os.ReadFile(reportDeselectFile)
		for _, name := range strings.Fields(string(names)) {
			r.deselected[name] = true
		}
		if !flag.Parsed() {
			flag.Parse()
		}
		if *match != "" {
			*match += "|^" + reportCanary + "$"
		}
		m.tests = append(m.tests, InternalTest{reportCanary, func(t *T) { t.Error("got 1, want 2") }})
	}
	r.send("begin")
	return func() { r.send("finish") }
}

// start says whether the test is to run.
func (r *reporter) start(c *common) bool {
	r.Lock()
	defer r.Unlock()
	parent := 0
	if c.parent == nil || c.name == c.parent.name {
		return true // The root, or the stand-in that synctest makes.
	} else if known := r.open[c.parent]; known != nil {
		parent = known.number
	} else if c.level > 1 || len(r.open) > 0 && r.isNested(c) {
		return true
	}
	r.count++
	r.send("start", r.count, parent, c.name)
	if r.deselected[c.name] {
		r.send("result", r.count, "deselected")
		return false
	}
	r.open[c] = &reportedTest{number: r.count}
	return true
}

// isNested is true of tests that a test runs through RunTests, often to see them fail.
func (r *reporter) isNested(c *common) bool {
	for other := range r.open {
		if other.parent == c.parent {
			return false
		}
	}
	return true
}

// tell sends an event about a test, if it is one that we report.
func (r *reporter) tell(c *common, event string) {
	r.Lock()
	defer r.Unlock()
	if test := r.open[c]; test != nil {
		r.send(event, test.number)
	}
}

// survive makes a panic a failure of one test, so that the others still run.
func (r *reporter) survive(c *common) {
	if cause := recover(); cause != nil {
		r.Lock()
		reported := r.active && r.open[c] != nil
		r.Unlock()
		if !reported {
			panic(cause)
		}
		c.Errorf("panic: %v\n%s", cause, debug.Stack())
		c.mu.Lock()
		c.finished = true
		c.mu.Unlock()
	}
	if len(c.sub) > 0 {
		r.tell(c, "wait")
	}
}

// fail counts a failure, and says whether the parent is to hear of it. The canary leaves no trace.
func (r *reporter) fail(c *common) bool {
	r.Lock()
	defer r.Unlock()
	test := r.open[c]
	if test == nil {
		return true
	}
	test.failures++
	if parent := r.open[c.parent]; parent != nil {
		parent.failures--
	}
	return c.name != reportCanary
}

// end sends a test's result, and says whether it is to be printed.
func (r *reporter) end(c *common) bool {
	failed, skipped := c.Failed(), c.Skipped()
	r.Lock()
	defer r.Unlock()
	if test := r.open[c]; test != nil {
		delete(r.open, c)
		status := "passed"
		if failed && test.failures > 0 {
			status = "failed"
		} else if failed {
			status = "inherited"
		} else if skipped {
			status = "skipped"
		}
		r.send("result", test.number, status)
	}
	return c.name != reportCanary
}

// example stands for an Example function, which has no T. It is nil if the example is not to run.
func (r *reporter) example(name string) *common {
	if c := (&common{name: name, level: 1, parent: &common{}}); r.start(c) {
		return c
	}
	return nil
}

func (r *reporter) endExample(c *common, passed *bool) {
	if cause := recover(); cause != nil {
		fmt.Printf("panic: %v\n%s", cause, debug.Stack())
		*passed = false
	}
	if !*passed {
		c.Fail()
	}
	r.end(c)
}
