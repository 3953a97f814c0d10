//go:build js

package browser

import (
	"slices"
	"syscall/js"

	"github.com/starkgpu/starkgpu/internal/driver"
)

const (
	uniformAlignment = 256 // WebGPU's default
	uniformBytes     = 64 << 10
	// Each submission is a message to another process, so commands are gathered,
	// but few enough that the device soon has work.
	commandsPerSubmission = 64
	mostInFlight          = 16 // submissions, writes and downloads
)

// A recording is the commands since the last submission. They are encoded only
// then, so that one set of error scopes covers them, and nobody else's calls.
type recording struct {
	commands []func(*encoder)
	uniforms []uint32
}

// An encoder keeps a compute pass open between dispatches.
type encoder struct{ commands, pass js.Value }

func (e *encoder) computePass() js.Value {
	if !e.pass.Truthy() {
		e.pass = e.commands.Call("beginComputePass")
	}
	return e.pass
}

// call calls a method of the command encoder, outside any pass.
func (e *encoder) call(method string, args ...any) js.Value {
	if e.pass.Truthy() {
		e.pass.Call("end")
		e.pass = js.Undefined()
	}
	return e.commands.Call(method, args...)
}

// record adds a command to a recording that has room for it, and for its bytes of uniforms.
func (g *gpu) record(uniforms int, command func(*encoder)) error {
	r := &g.recording
	if len(r.commands) >= commandsPerSubmission || 4*len(r.uniforms)+uniforms > uniformBytes {
		_ = g.Flush() // reported just below
	}
	r.commands = append(r.commands, command)
	return g.lost()
}

func (g *gpu) Launch(compiled driver.Program, groups int, buffers []driver.Memory, words []uint32) error {
	p := compiled.(*program)
	pipeline, err := g.pipelineFor(p, buffers)
	if err != nil {
		return err
	}
	size := p.kernel.UniformBytes()
	uniforms := object{"buffer": g.uniforms, "size": size}
	entries := []any{object{"binding": 0, "resource": uniforms}}
	for _, i := range pipeline.bound {
		entries = append(entries, object{"binding": i + 1, "resource": object{"buffer": buffers[i].(*memory).buffer}})
	}
	room := (size + uniformAlignment - 1) &^ (uniformAlignment - 1)
	err = g.record(room, func(e *encoder) {
		pass := e.computePass()
		pass.Call("setPipeline", pipeline.compiled)
		pass.Call("setBindGroup", 0, g.device.Call("createBindGroup", object{"layout": pipeline.layout, "entries": entries}))
		pass.Call("dispatchWorkgroups", groups)
	})
	r := &g.recording
	uniforms["offset"] = 4 * len(r.uniforms) // known only now, since record may have begun a new recording
	r.uniforms = append(append(r.uniforms, words...), make([]uint32, room/4-len(words))...)
	return err
}

func (g *gpu) Clear(dst driver.Memory) error {
	return g.record(0, func(e *encoder) { e.call("clearBuffer", dst.(*memory).buffer) })
}

func (g *gpu) Flush() error {
	r := g.recording
	if len(r.commands) == 0 {
		return g.lost()
	}
	g.recording = recording{uniforms: r.uniforms[:0]}
	return g.send(func() {
		g.write(g.uniforms, 0, bytesOf(r.uniforms))
		e := &encoder{commands: g.device.Call("createCommandEncoder")}
		for _, command := range r.commands {
			command(e)
		}
		g.queue.Call("submit", []any{e.call("finish")})
	})
}

// send makes calls that give the queue work, once there is room. An error in them
// takes other operations' commands with it, and so counts as the loss of the device.
func (g *gpu) send(calls func()) error {
	for len(g.inFlight) >= mostInFlight {
		_ = g.lose(g.inFlight[0].wait()) // reported just below
		g.inFlight = slices.Delete(g.inFlight, 0, 1)
	}
	if err := g.lost(); err != nil {
		return err
	}
	g.inFlight = append(g.inFlight, g.check(func() []any {
		calls()
		return []any{g.queue.Call("onSubmittedWorkDone")}
	}))
	return nil
}

// Fence has nothing to map: staging is always in reach, and Device memory never is.
func (g *gpu) Fence(driver.Memory, driver.Access) (func() error, error) {
	if err := g.Flush(); err != nil {
		return nil, err
	}
	awaited := slices.Clone(g.inFlight)
	return func() error {
		for _, f := range awaited {
			_ = g.lose(f.wait()) // reported just below
		}
		return g.lost()
	}, nil
}
