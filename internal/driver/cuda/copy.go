//go:build !nocuda && (amd64 || arm64) && ((linux && !android) || windows)

package cuda

import (
	"cmp"
	"unsafe"

	"github.com/starkgpu/starkgpu/internal/driver"
)

const (
	// overlapBytes take the bus about 6 µs. A shorter copy goes among the kernels, since a change of lane costs as much.
	overlapBytes = 256 << 10
	// maxPitch is the longest step that a two-dimensional copy accepts.
	maxPitch = 1<<31 - 1
)

func (c *card) Copy(dst, src driver.Memory, r driver.Region) error {
	to, from, l := dst.(*memory), src.(*memory), downloads
	switch {
	case r.Width*r.Count < overlapBytes:
		l = kernels
	case from.address == 0:
		l = uploads
	}
	stream, err := c.admit(l, dst, src)
	if err != nil {
		return err
	}
	err = c.cu.check("copying", c.cu.copyRegion(to, from, r, stream))
	if l == kernels {
		return err
	}
	return cmp.Or(err, c.mark(l), c.mark(kernels))
}

func (cu *api) copyRegion(to, from *memory, r driver.Region, stream uintptr) (status result) {
	if r.Count > 1 && max(r.DstPitch, r.SrcPitch) <= maxPitch {
		return cu.copy2D(&copy2D{
			dst: to.side(r.DstOffset, r.DstPitch), src: from.side(r.SrcOffset, r.SrcPitch),
			width: uint64(r.Width), height: uint64(r.Count),
		}, stream)
	}
	for i := int64(0); i < r.Count && status == success; i++ {
		d, s := to.side(r.DstOffset+i*r.DstPitch, 0), from.side(r.SrcOffset+i*r.SrcPitch, 0)
		if s.memoryType == memoryTypeHost {
			status = cu.upload(d.device, s.host, uint64(r.Width), stream)
		} else {
			status = cu.download(d.host, s.device, uint64(r.Width), stream)
		}
	}
	return status
}

func (m *memory) side(offset, pitch int64) copySide {
	if m.address == 0 {
		return copySide{memoryType: memoryTypeHost, host: unsafe.Add(m.host, offset), pitch: uint64(pitch)}
	}
	return copySide{memoryType: memoryTypeDevice, device: m.address + uint64(offset), pitch: uint64(pitch)}
}
