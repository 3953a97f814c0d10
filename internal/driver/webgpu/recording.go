//go:build cgo

package webgpu

import (
	"cmp"
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/starkgpu/starkgpu/internal/driver"
	"github.com/starkgpu/starkgpu/internal/fault"
)

const (
	uniformAlignment = 256 // the most that any adapter demands
	uniformBytes     = 64 << 10
	// A submission costs as much as 60 dispatches, so commands are gathered,
	// but few enough that the device soon has work.
	commandsPerSubmission = 64
	submissionsInFlight   = 8
)

// A recording is the commands since the last submission.
type recording struct {
	encoder  *wgpu.CommandEncoder
	pass     *wgpu.ComputePassEncoder
	groups   []*wgpu.BindGroup // released after the submission; earlier aborts
	uniforms []uint32
	commands int
	// err is a failure to encode. It takes the commands of other operations with
	// it, and so counts as the loss of the device.
	err error
}

func (r *recording) fail(err error) {
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("%w: %w", fault.ErrLost, err)
	}
}

func (r *recording) endPass() {
	if r.pass != nil {
		r.fail(r.pass.End())
		r.pass.Release()
		r.pass = nil
	}
}

// record runs encode with an encoder that has room for a command, and with its memory unmapped.
func (g *gpu) record(uniforms int, encode func(r *recording) error, used ...driver.Memory) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := &g.recording
	if r.commands >= commandsPerSubmission || 4*len(r.uniforms)+uniforms > uniformBytes {
		_ = g.submit() // reported just below
	}
	if err := cmp.Or(r.err, g.state.err(), g.unmap(used...)); err != nil {
		return err
	}
	if r.encoder == nil {
		var err error
		if r.encoder, err = g.device.CreateCommandEncoder(nil); err != nil {
			return classify(err)
		}
	}
	r.commands++
	return cmp.Or(encode(r), r.err)
}

func (g *gpu) Launch(compiled driver.Program, groups int, buffers []driver.Memory, words []uint32) error {
	p := compiled.(*program)
	room := (int(p.uniform) + uniformAlignment - 1) &^ (uniformAlignment - 1)
	return g.record(room, func(r *recording) error {
		entries := []wgpu.BindGroupEntry{{Buffer: g.uniforms, Offset: uint64(4 * len(r.uniforms)), Size: p.uniform}}
		for _, b := range buffers {
			m := b.(*memory)
			entries = append(entries, wgpu.BindGroupEntry{Binding: uint32(len(entries)), Buffer: m.buffer, Size: uint64(m.size)})
		}
		group, err := g.device.CreateBindGroup(&wgpu.BindGroupDescriptor{Layout: p.layout, Entries: entries})
		if err != nil {
			return classify(err)
		}
		r.groups = append(r.groups, group)
		r.uniforms = append(append(r.uniforms, words...), make([]uint32, room/4-len(words))...)
		if r.pass == nil {
			r.pass = r.encoder.BeginComputePass(nil)
		}
		r.pass.SetPipeline(p.pipeline)
		r.pass.SetBindGroup(0, group, nil)
		r.pass.DispatchWorkgroups(uint32(groups), 1, 1)
		return nil
	}, buffers...)
}

func (g *gpu) Clear(dst driver.Memory) error {
	return g.record(0, func(r *recording) error {
		r.endPass()
		m := dst.(*memory)
		r.fail(r.encoder.ClearBuffer(m.buffer, 0, uint64(m.size)))
		return nil
	}, dst)
}

func (g *gpu) Copy(dst, src driver.Memory, region driver.Region) error {
	return g.record(0, func(r *recording) error {
		r.endPass()
		for i := range region.Count {
			r.fail(r.encoder.CopyBufferToBuffer(
				src.(*memory).buffer, uint64(region.SrcOffset+i*region.SrcPitch),
				dst.(*memory).buffer, uint64(region.DstOffset+i*region.DstPitch), uint64(region.Width)))
		}
		return nil
	}, dst, src)
}

func (g *gpu) Flush() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.submit()
}

// submit sends the recording to the device. Writes to the queue are ordered
// among submissions, so all of them can use one uniform buffer.
func (g *gpu) submit() error {
	r := &g.recording
	if r.encoder == nil {
		return cmp.Or(r.err, g.state.err())
	}
	r.endPass()
	commands, err := r.encoder.Finish(nil)
	r.fail(err)
	inFlight := uint64(submissionsInFlight)
	if g.info.Software {
		inFlight = 1 // its Submit waits for the one before, and would hold the mutex meanwhile
	}
	r.fail(g.await(func() bool { return g.submitted-g.state.completed() < inFlight }))
	if len(r.uniforms) > 0 && r.err == nil {
		r.fail(g.queue.WriteBuffer(g.uniforms, 0, wgpu.ToBytes(r.uniforms)))
	}
	if r.err == nil {
		g.queue.Submit(commands)
		g.submitted++
		g.state.countWhenDone(g.queue)
	}
	if commands != nil {
		commands.Release()
	}
	r.encoder.Release()
	for _, group := range r.groups {
		group.Release()
	}
	*r = recording{groups: r.groups[:0], uniforms: r.uniforms[:0], err: r.err}
	return r.err
}
