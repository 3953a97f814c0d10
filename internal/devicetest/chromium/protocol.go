package chromium

import (
	"encoding/json"
	"errors"
	"fmt"
)

type object = map[string]any

// A message is a reply, which has an ID, or an event.
type message struct {
	ID     int
	Result json.RawMessage
	Error  *struct{ Message string }

	Method string
	Params struct {
		Args             []struct{ Value any }
		ExceptionDetails *exception
	}
}

type exception struct {
	Text      string
	Exception struct{ Description string }
}

func (e *exception) Error() string { return e.Text + " " + e.Exception.Description }

// call sends a command, and handles events until its reply comes. A zero byte ends each message.
func (t *Tab) call(method string, params object, result any) error {
	t.lastID++
	command := object{"id": t.lastID, "method": method, "params": params}
	if t.session != "" {
		command["sessionId"] = t.session
	}
	text, err := json.Marshal(command)
	if err == nil {
		_, err = t.requests.Write(append(text, 0))
	}
	for err == nil {
		var m message
		if m, err = t.receive(); err == nil && m.ID == t.lastID {
			return json.Unmarshal(m.Result, result)
		}
	}
	return fmt.Errorf("chromium: %s: %w", method, err)
}

// receive returns the next message. An exception that the page does not catch is an error.
func (t *Tab) receive() (m message, err error) {
	text, err := t.reader.ReadBytes(0)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(text[:len(text)-1], &m); err != nil {
		return m, err
	}
	switch {
	case m.Error != nil:
		return m, errors.New(m.Error.Message)
	case m.Method == "Inspector.targetCrashed":
		return m, errors.New("the tab has crashed")
	case m.Method == "Runtime.exceptionThrown":
		return m, m.Params.ExceptionDetails
	case m.Method == "Runtime.consoleAPICalled":
		for _, arg := range m.Params.Args {
			fmt.Fprintln(t.console, arg.Value)
		}
	}
	return m, nil
}
