package report

import (
	"encoding/xml"
	"io"

	"github.com/karmadapn/karmadapn/internal/result"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for each finding, and one for the verdict. An
// undecided finding is skipped.
func JUnit(out io.Writer, c *result.Check) error {
	suite := junitSuite{Name: "karmadapn"}
	for _, f := range c.Findings {
		test := junitCase{Name: Plain(f.Object), Class: Plain(f.Rule), File: Plain(f.File), Line: f.Line}
		switch message := (&junitMessage{Plain(f.Message), Plain(position(f)) + "\n" + fullText(f)}); {
		case f.Undecided:
			test.Skipped, suite.Skipped = message, suite.Skipped+1
		case f.Severity.Reaches(c.FailOn):
			test.Failure, suite.Failures = message, suite.Failures+1
		default:
			test.Output = string(f.Severity) + ": " + message.Text
		}
		suite.Cases = append(suite.Cases, test)
	}
	verdict := junitCase{Name: "verdict", Class: "karmadapn", Output: verdictLine(c)}
	if c.Verdict == result.Undecided {
		verdict.Failure, suite.Failures = &junitMessage{Message: verdictLine(c)}, suite.Failures+1
	}
	suite.Cases, suite.Tests = append(suite.Cases, verdict), len(suite.Cases)+1
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = io.WriteString(out, xml.Header+string(text)+"\n")
	}
	return err
}
