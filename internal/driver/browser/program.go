//go:build js

package browser

import (
	"fmt"
	"slices"
	"syscall/js"

	"github.com/starkgpu/starkgpu/internal/driver"
	"github.com/starkgpu/starkgpu/internal/ir"
)

const stageCompute = 4 // of GPUShaderStage

// A program is a kernel whose WGSL the browser has accepted. Its pipelines cost far
// more, and are made at their first launch, when it is known which are needed.
type program struct {
	kernel    *ir.Kernel
	module    js.Value             // for buffers that are all distinct
	pipelines map[string]*pipeline // by their aliasing
}

type pipeline struct {
	compiled, layout js.Value
	bound            []int // the buffers that have a binding
}

func (g *gpu) Compile(k *ir.Kernel) (driver.Program, error) {
	module, err := g.create("createShaderModule", object{"code": k.WGSL()})
	if err != nil {
		return nil, fmt.Errorf("compiling %s: %w", k.Name, err)
	}
	return &program{kernel: k, module: module, pipelines: map[string]*pipeline{}}, nil
}

// Unload has nothing to do: JavaScript collects what Go no longer refers to.
func (*gpu) Unload(driver.Program) {}

// pipelineFor returns the pipeline that can run p on these buffers.
func (g *gpu) pipelineFor(p *program, buffers []driver.Memory) (*pipeline, error) {
	first, key := make([]int, len(buffers)), make([]byte, len(buffers))
	for i, m := range buffers {
		if first[i] = i; !p.kernel.Buffers[i].ReadOnly() {
			first[i] = slices.Index(buffers, m)
		}
		key[i] = byte(first[i])
	}
	if made := p.pipelines[string(key)]; made != nil {
		return made, nil
	}
	made, err := g.createPipeline(p, first)
	if err != nil {
		return nil, fmt.Errorf("compiling %s: %w", p.kernel.Name, err)
	}
	p.pipelines[string(key)] = made
	return made, nil
}

func (g *gpu) createPipeline(p *program, first []int) (made *pipeline, err error) {
	entry := func(binding int, kind string) object {
		return object{"binding": binding, "visibility": stageCompute, "buffer": object{"type": kind}}
	}
	made, entries := new(pipeline), []any{entry(0, "uniform")}
	for i, b := range p.kernel.Buffers {
		kind := "storage"
		if b.ReadOnly() {
			kind = "read-only-storage"
		}
		if first[i] == i {
			made.bound, entries = append(made.bound, i), append(entries, entry(i+1, kind))
		}
	}
	module := p.module
	if len(made.bound) < len(first) {
		source, err := p.kernel.AliasedWGSL(first)
		if err != nil {
			return nil, err
		}
		if module, err = g.create("createShaderModule", object{"code": source}); err != nil {
			return nil, err
		}
	}
	// The layout is explicit because an automatic one drops unused bindings.
	var compiling js.Value
	if err := g.check(func() []any {
		made.layout = g.device.Call("createBindGroupLayout", object{"entries": entries})
		compiling = g.device.Call("createComputePipelineAsync", object{
			"layout":  g.device.Call("createPipelineLayout", object{"bindGroupLayouts": []any{made.layout}}),
			"compute": object{"module": module, "entryPoint": ir.EntryPoint},
		})
		return []any{compiling}
	}).wait(); err != nil {
		return nil, err
	}
	made.compiled, err = await(compiling)
	return made, err
}
