// Package ecp is a hardened reader of stdio replies and its graders, for examples/vectors/vectors_test.go.
package ecp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"regexp"
	"strings"
)

type object = map[string]any

// A map keeps the case of names, which a struct would not, and UseNumber keeps every digit.
func parse(data []byte) (value object) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if !json.Valid(data) || decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

func is[Type any](value any) bool {
	_, ok := value.(Type)
	return ok
}

func as[Type any](value any) Type {
	typed, _ := value.(Type)
	return typed
}

// ReadReply gives the exit reason of the call, and the public_output of its result.
func ReadReply(call []byte, stdout io.Reader) (reason, output string) {
	line, err := bufio.NewReader(stdout).ReadBytes('\n')
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return "timeout", ""
	} else if err != nil {
		return "transport_error", ""
	}
	request, reply := parse(call), parse(line)
	_, hasError := reply["error"]
	_, hasResult := reply["result"]
	if reply["jsonrpc"] != "2.0" || !reflect.DeepEqual(reply["id"], request["id"]) || hasError == hasResult {
		return "protocol_error", ""
	} else if hasError {
		return "agent_error", ""
	}
	if request["method"] == "agent/reset" {
		if reply["result"] != true {
			return "protocol_error", ""
		}
		return "ok", ""
	}
	isLegal, result := isStepResult, as[object](reply["result"])
	if request["method"] == "agent/initialize" {
		isLegal = isInitializeResult
	}
	if !isLegal(result) {
		return "protocol_error", ""
	}
	return "ok", as[string](result["public_output"])
}

func isInitializeResult(result object) bool {
	version, isNamed := result["protocol_version"]
	isOurs := !isNamed || regexp.MustCompile(`^1\.(0|[1-9]\d*)$`).MatchString(as[string](version))
	return isOurs && as[string](result["name"]) != "" && is[object](result["capabilities"])
}

func isStepResult(result object) bool {
	ok := result["status"] == "done" || result["status"] == "paused"
	for _, name := range []string{"public_output", "evaluation_context", "private_thought", "logs"} {
		ok = ok && (result[name] == nil || is[string](result[name]))
	}
	calls, usage := result["tool_calls"], result["usage"]
	ok = ok && (calls == nil || is[[]any](calls)) && (usage == nil || is[object](usage))
	for _, each := range as[[]any](calls) {
		call := as[object](each)
		ok = ok && as[string](call["name"]) != "" && (call["arguments"] == nil || is[object](call["arguments"]))
	}
	for _, name := range []string{"input_tokens", "output_tokens", "total_tokens"} {
		given := as[object](usage)[name]
		count, err := as[json.Number](given).Int64()
		ok = ok && (given == nil || err == nil && count >= 0)
	}
	return ok
}

// Grade says whether the grader passes on the result of a step.
func Grade(graderJSON, resultJSON []byte) bool {
	grader, result := parse(graderJSON), parse(resultJSON)
	if grader["type"] == "tool_usage" {
		return usesTool(grader, as[[]any](result["tool_calls"])) != (grader["condition"] == "not_called")
	}
	field := result["public_output"]
	if grader["field"] == "evaluation_context" || grader["field"] == "private_thought" {
		if field = result["evaluation_context"]; field == nil {
			field = result["private_thought"]
		}
	}
	text, value := as[string](field), as[string](grader["value"])
	switch grader["condition"] {
	case "equals":
		return text == value
	case "regex":
		return regexp.MustCompile(as[string](grader["pattern"])).MatchString(text)
	}
	return strings.Contains(text, value) == (grader["condition"] == "contains")
}

func usesTool(grader object, calls []any) bool {
	for _, each := range calls {
		call := as[object](each)
		ok := grader["tool_name"] == nil || grader["tool_name"] == call["name"]
		for name, wanted := range as[object](grader["arguments"]) {
			given, isGiven := as[object](call["arguments"])[name]
			ok = ok && isGiven && reflect.DeepEqual(given, wanted)
		}
		if ok {
			return true
		}
	}
	return false
}
