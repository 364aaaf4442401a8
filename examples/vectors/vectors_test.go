// Runs replies.json and graders.json over stdio, at every tier, with Go 1.21 or later.
//
// It needs two functions of yours. ReadReply reads the reply to a call from the agent's stdout, and
// returns the exit reason and the public output. Grade says whether a grader passes on a result.
package ecp

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"testing"
	"testing/iotest"
)

type vector struct {
	Name, Transport, Then string
	Call, Grader, Result  json.RawMessage
	Allowed               []string
	PublicOutput          *string `json:"public_output"`
	Passes                bool
	GraderJSON            string `json:"grader_json"`
	ResultJSON            string `json:"result_json"`
	Bytes                 []struct {
		Text   string
		Times  int
		Base64 []byte
	}
}

func each(t *testing.T, path string, test func(*testing.T, vector)) {
	var file struct{ Vectors []vector }
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range file.Vectors {
		if v.Transport != "http" {
			t.Run(v.Name, func(t *testing.T) { test(t, v) })
		}
	}
}

func TestReplies(t *testing.T) {
	each(t, "vectors/replies.json", func(t *testing.T, v vector) {
		var sent []byte
		for _, part := range v.Bytes {
			sent = append(sent, bytes.Repeat([]byte(part.Text), max(part.Times, 1))...)
			sent = append(sent, part.Base64...)
		}
		var stdout io.Reader = bytes.NewReader(sent)
		if v.Then == "silence" {
			stdout = io.MultiReader(stdout, iotest.ErrReader(os.ErrDeadlineExceeded))
		}
		reason, output := ReadReply(v.Call, stdout)
		if !slices.Contains(v.Allowed, reason) {
			t.Errorf("the exit reason is %s, not one of %v", reason, v.Allowed)
		} else if reason == "ok" && v.PublicOutput != nil && output != *v.PublicOutput {
			t.Errorf("public_output is %q, not %q", output, *v.PublicOutput)
		}
	})
}

func TestGraders(t *testing.T) {
	each(t, "vectors/graders.json", func(t *testing.T, v vector) {
		if v.GraderJSON != "" {
			v.Grader, v.Result = []byte(v.GraderJSON), []byte(v.ResultJSON)
		}
		if Grade(v.Grader, v.Result) != v.Passes {
			t.Errorf("%s on %s must give %v", v.Grader, v.Result, v.Passes)
		}
	})
}
