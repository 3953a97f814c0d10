//go:build !nocuda && (amd64 || arm64) && ((linux && !android) || windows)

package cuda

import (
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/starkgpu/starkgpu/internal/driver"
)

// launchBlock holds a launch's arguments on the heap, where they do not move,
// and is reused so that launching allocates nothing.
type launchBlock struct {
	params    [512]uint64
	pointer   *[512]uint64 // the kernel's one argument
	config    launchConfig
	attribute launchAttribute
	arguments [11]uintptr
}

func (c *card) Launch(compiled driver.Program, groups int, buffers []driver.Memory, words []uint32) error {
	p, l := compiled.(*program), &c.launch
	for i, m := range buffers {
		l.params[i] = m.(*memory).address
	}
	copy(unsafe.Slice((*uint32)(unsafe.Pointer(&l.params[p.addressBytes/8])), len(words)), words)
	l.pointer = &l.params
	function, params := c.cu.launch, uintptr(unsafe.Pointer(&l.pointer))
	arguments := append(l.arguments[:0], p.function, uintptr(groups), 1, 1, uintptr(p.threads), 1, 1, 0, c.stream, params, 0)
	if p.startsEarly {
		l.attribute = launchAttribute{id: launchProgrammatic, value: [8]uint64{1}}
		l.config = launchConfig{
			groups: [3]uint32{uint32(groups), 1, 1}, threads: [3]uint32{uint32(p.threads), 1, 1},
			stream: c.stream, attributes: &l.attribute, attributeCount: 1,
		}
		function, arguments = c.cu.launchEarly, append(l.arguments[:0], uintptr(unsafe.Pointer(&l.config)), p.function, params, 0)
	}
	r, _, _ := purego.SyscallN(function, arguments...)
	return c.cu.check("launching a kernel", result(r))
}

func (c *card) Clear(dst driver.Memory) error {
	m := dst.(*memory)
	return c.cu.check("clearing memory", c.cu.fill(m.address, 0, uint64(m.bytes/4), c.stream))
}

// maxPitch is the longest step that a two-dimensional copy accepts.
const maxPitch = 1<<31 - 1

func (c *card) Copy(dst, src driver.Memory, r driver.Region) error {
	to, from := dst.(*memory), src.(*memory)
	if r.Count > 1 && max(r.DstPitch, r.SrcPitch) <= maxPitch {
		return c.cu.check("copying", c.cu.copy2D(&copy2D{
			dst: to.side(r.DstOffset, r.DstPitch), src: from.side(r.SrcOffset, r.SrcPitch),
			width: uint64(r.Width), height: uint64(r.Count),
		}, c.stream))
	}
	for i := range r.Count {
		d, s := to.side(r.DstOffset+i*r.DstPitch, 0), from.side(r.SrcOffset+i*r.SrcPitch, 0)
		var status result
		if s.memoryType == memoryTypeHost {
			status = c.cu.upload(d.device, s.host, uint64(r.Width), c.stream)
		} else {
			status = c.cu.download(d.host, s.device, uint64(r.Width), c.stream)
		}
		if status != success {
			return c.cu.check("copying", status)
		}
	}
	return nil
}

func (m *memory) side(offset, pitch int64) copySide {
	if m.address == 0 {
		return copySide{memoryType: memoryTypeHost, host: unsafe.Add(m.host, offset), pitch: uint64(pitch)}
	}
	return copySide{memoryType: memoryTypeDevice, device: m.address + uint64(offset), pitch: uint64(pitch)}
}

func (*card) Flush() error { return nil }

// Fence needs only to wait, since pinned memory is always mapped. It polls,
// because the driver's own wait would spin on a core for as long as the work takes.
func (c *card) Fence(driver.Memory, driver.Access) (func() error, error) {
	var event uintptr
	if r := c.cu.createEvent(&event, eventDisableTiming); r != success {
		return nil, c.cu.check("creating an event", r)
	}
	if r := c.cu.recordEvent(event, c.stream); r != success {
		c.cu.destroyEvent(event)
		return nil, c.cu.check("recording an event", r)
	}
	return func() error {
		return c.inContext("waiting for the card", func() (r result) {
			defer c.cu.destroyEvent(event)
			driver.Poll(true, func() bool {
				r = c.cu.queryEvent(event)
				return r != errNotReady
			})
			return r
		})
	}, nil
}

func (c *card) Free(freed driver.Memory) {
	c.cu.waitStream(c.stream)
	if m := freed.(*memory); m.host != nil {
		c.cu.freeHost(m.host)
	} else {
		c.cu.free(m.address)
	}
}

func (c *card) Unload(p driver.Program) {
	c.cu.waitStream(c.stream)
	c.cu.unloadModule(p.(*program).module)
}
