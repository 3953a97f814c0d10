//go:build !nocuda && (amd64 || arm64) && ((linux && !android) || windows)

package cuda

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/driver"
)

// A lane is the part of the card that a command occupies. Each has a stream, so all three can work at once.
//
// Commands must still seem to run in the order of the calls. So an allocation remembers the
// last command that used it, and a command in another lane first waits for that one.
type lane uint8

const (
	kernels lane = iota
	uploads
	downloads
	lanes
)

// A position is the end of a lane's nth command. The zero value is long past.
type position struct {
	lane     lane
	commands uint64
}

type stream struct {
	handle   uintptr
	commands uint64
	marks    []mark        // the latest few, oldest first
	awaited  [lanes]uint64 // the commands of each other lane that later ones here come after
}

// A mark is an event that happens when a stream has done so many commands.
type mark struct {
	event    uintptr
	commands uint64
}

// maxMarks is more than a scan has in flight. With too few, a wait is only longer than it need be.
const maxMarks = 64

// admit makes the next command of a lane wait for the last use of each of its memories, and returns its stream.
func (c *card) admit(l lane, used ...driver.Memory) (uintptr, error) {
	s := &c.streams[l]
	for _, m := range used {
		if err := c.follow(s, l, m.(*memory).lastUse); err != nil {
			return 0, err
		}
	}
	s.commands++
	for _, m := range used {
		m.(*memory).lastUse = position{l, s.commands}
	}
	return s.handle, nil
}

// follow makes s, the stream of l, wait for the first mark at or after p.
func (c *card) follow(s *stream, l lane, p position) error {
	if p.lane == l || p.commands <= s.awaited[p.lane] {
		return nil
	}
	if err := c.mark(p.lane); err != nil {
		return err
	}
	marks := c.streams[p.lane].marks
	first := marks[slices.IndexFunc(marks, func(m mark) bool { return m.commands >= p.commands })]
	if err := c.cu.check("ordering commands", c.cu.awaitEvent(s.handle, first.event, 0)); err != nil {
		return err
	}
	s.awaited[p.lane] = first.commands
	return nil
}

// mark lets other lanes wait for the commands so far without waiting for later ones. It
// may reuse an event, since a wait is for what the event had captured when the wait was queued.
func (c *card) mark(l lane) error {
	s := &c.streams[l]
	if n := len(s.marks); n > 0 && s.marks[n-1].commands == s.commands {
		return nil
	}
	var event uintptr
	if len(s.marks) == maxMarks {
		event = s.marks[0].event
		s.marks = slices.Delete(s.marks, 0, 1)
	}
	event, err := c.record(event, l)
	if err == nil {
		s.marks = append(s.marks, mark{event, s.commands})
	}
	return err
}

// record has an event, or a new one if it is 0, capture the lane's commands so far. A failure destroys it.
func (c *card) record(event uintptr, l lane) (uintptr, error) {
	if event == 0 {
		if r := c.cu.createEvent(&event, eventDisableTiming); r != success {
			return 0, c.cu.check("creating an event", r)
		}
	}
	if r := c.cu.recordEvent(event, c.streams[l].handle); r != success {
		c.cu.destroyEvent(event)
		return 0, c.cu.check("recording an event", r)
	}
	return event, nil
}

func (c *card) createStreams() result {
	for l := range lanes {
		if r := c.cu.createStream(&c.streams[l].handle, streamNonBlocking); r != success {
			c.destroyStreams(l)
			return r
		}
	}
	return success
}

func (c *card) destroyStreams(count lane) {
	for _, s := range c.streams[:count] {
		for _, m := range s.marks {
			c.cu.destroyEvent(m.event)
		}
		c.cu.destroyStream(s.handle)
	}
}
