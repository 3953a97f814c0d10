//go:build cgo

package webgpu

import (
	"fmt"
	"strings"
	"sync"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/starkgpu/starkgpu/internal/driver"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/ir"
)

// A gpu is an open device.
type gpu struct {
	info driver.Info

	mu        sync.Mutex // error scopes are one stack per device, and wgpu can deadlock without it
	device    *wgpu.Device
	queue     *wgpu.Queue
	state     deviceState
	uniforms  *wgpu.Buffer
	submitted uint64
	recording recording
}

func (g *gpu) Info() driver.Info { return g.info }

func (g *gpu) Serve(submit func()) {
	submit()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.uniforms.Release()
	g.release()
}

func (g *gpu) release() {
	enumerating.Lock()
	defer enumerating.Unlock()
	g.queue.Release()
	g.device.Release()
	g.state.free()
}

// classify gives a kind to the binding's errors, which are only text.
func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "Not enough memory left"):
		return fmt.Errorf("%w: %w", fault.ErrOutOfMemory, err)
	case strings.Contains(err.Error(), "device is lost"):
		return fmt.Errorf("%w: %w", fault.ErrLost, err)
	}
	return err
}

// await polls until done holds or the device is lost. The caller holds the
// mutex, as done does, but others get it between polls.
func (g *gpu) await(done func() bool) error {
	g.mu.Unlock()
	driver.Poll(!g.info.Software, func() bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.state.err() == nil && !done() {
			g.device.Poll(false, nil)
		}
		return g.state.err() != nil || done()
	})
	g.mu.Lock()
	return g.state.err()
}

type program struct {
	pipeline *wgpu.ComputePipeline
	layout   *wgpu.BindGroupLayout
	uniform  uint64 // bytes
}

func (g *gpu) Compile(k *ir.Kernel) (driver.Program, error) {
	source := k.WGSL()
	g.mu.Lock()
	defer g.mu.Unlock()
	p, err := g.compile(k, source)
	if err != nil {
		return nil, fmt.Errorf("compiling %s: %w", k.Name, classify(err))
	}
	return p, nil
}

func (g *gpu) compile(k *ir.Kernel, source string) (*program, error) {
	module, err := g.device.CreateShaderModule(&wgpu.ShaderModuleDescriptor{
		WGSLDescriptor: &wgpu.ShaderModuleWGSLDescriptor{Code: source},
	})
	if err != nil {
		return nil, err
	}
	defer module.Release()

	// The layout is explicit because an automatic one drops unused bindings.
	p := &program{uniform: uint64(k.UniformBytes())}
	if p.layout, err = g.device.CreateBindGroupLayout(bindings(k)); err != nil {
		return nil, err
	}
	layout, err := g.device.CreatePipelineLayout(&wgpu.PipelineLayoutDescriptor{BindGroupLayouts: []*wgpu.BindGroupLayout{p.layout}})
	if err == nil {
		defer layout.Release()
		p.pipeline, err = g.device.CreateComputePipeline(&wgpu.ComputePipelineDescriptor{
			Layout:  layout,
			Compute: wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: ir.EntryPoint},
		})
	}
	if err != nil {
		p.layout.Release()
		return nil, err
	}
	return p, nil
}

func bindings(k *ir.Kernel) *wgpu.BindGroupLayoutDescriptor {
	entries := make([]wgpu.BindGroupLayoutEntry, 1+len(k.Buffers))
	for i := range entries {
		entries[i] = wgpu.BindGroupLayoutEntry{Binding: uint32(i), Visibility: wgpu.ShaderStageCompute}
		switch {
		case i == 0:
			entries[i].Buffer.Type = wgpu.BufferBindingTypeUniform
		case k.Buffers[i-1].ReadOnly():
			entries[i].Buffer.Type = wgpu.BufferBindingTypeReadOnlyStorage
		default:
			entries[i].Buffer.Type = wgpu.BufferBindingTypeStorage
		}
	}
	return &wgpu.BindGroupLayoutDescriptor{Entries: entries}
}

func (g *gpu) Unload(compiled driver.Program) {
	g.mu.Lock()
	defer g.mu.Unlock()
	_ = g.submit() // a failure is kept, and the next command reports it
	p := compiled.(*program)
	p.pipeline.Release()
	p.layout.Release()
}
