//go:build cgo

package webgpu

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/starkgpu/starkgpu/internal/driver"
	"github.com/starkgpu/starkgpu/internal/ir"
)

// quieten keeps the native libraries off stderr.
var quieten = sync.OnceFunc(func() {
	wgpu.SetLogLevel(wgpu.LogLevelOff)
	// Without a desktop, Mesa's layer that puts the display's GPU first only prints an error.
	if runtime.GOOS == "linux" && os.Getenv("XDG_RUNTIME_DIR") == "" {
		_ = os.Setenv("NODEVICE_SELECT", "1") // the name is valid
	}
})

// enumerating serialises the making of instances and devices, which some Vulkan
// loaders and drivers do not survive on two threads at once.
var enumerating sync.Mutex

// pinned says that the first instance has been made. It is never released, since
// the last one to go unloads the Vulkan driver, and after NVIDIA's has been
// unloaded, opening a CUDA device can end in a segmentation fault.
var pinned bool

// withAdapters lends use the adapters of a new instance, best first. Each device
// has an instance of its own, so that its mutex guards all that it touches.
func withAdapters(use func([]*wgpu.Adapter) error) error {
	quieten()
	enumerating.Lock()
	defer enumerating.Unlock()
	instance := createInstance()
	if pinned {
		defer instance.Release()
	}
	pinned = true
	adapters := instance.EnumerateAdapters(nil)
	if len(adapters) == 0 {
		return errors.New("no adapter; " + installHint())
	}
	for _, a := range adapters {
		defer a.Release()
	}
	slices.SortStableFunc(adapters, func(a, b *wgpu.Adapter) int { return cmp.Compare(rank(a), rank(b)) })
	return use(adapters)
}

func rank(a *wgpu.Adapter) int {
	return slices.Index([]wgpu.AdapterType{
		wgpu.AdapterTypeDiscreteGPU, wgpu.AdapterTypeIntegratedGPU, wgpu.AdapterTypeUnknown, wgpu.AdapterTypeCPU,
	}, a.GetInfo().AdapterType)
}

func installHint() string {
	switch runtime.GOOS {
	case "darwin", "ios":
		return "WebGPU needs a GPU that supports Metal"
	case "android":
		return "WebGPU needs a GPU that supports Vulkan"
	case "windows":
		return "install the GPU's Direct3D 12 or Vulkan driver"
	}
	return "install the Vulkan loader and a driver (on Debian, libvulkan1 and mesa-vulkan-drivers or the vendor's)"
}

const mappable = wgpu.NativeFeatureMappablePrimaryBuffers

func describe(a *wgpu.Adapter) driver.Info {
	about, limits := a.GetInfo(), a.GetLimits().Limits
	software := about.AdapterType == wgpu.AdapterTypeCPU
	shared, total := software || about.AdapterType == wgpu.AdapterTypeIntegratedGPU, int64(0)
	if shared {
		total = driver.HostMemory()
	}
	return driver.Info{
		Name: nameOf(about),
		// Discrete cards offer mappable storage too, but it lies across the bus.
		Unified:       shared && a.HasFeature(mappable),
		Software:      software,
		MaxAllocation: int64(min(limits.MaxStorageBufferBindingSize, limits.MaxBufferSize)) &^ 255,
		TotalBytes:    total,
		Target: ir.Target{
			// With twice this, NVIDIA's Vulkan driver runs one workgroup at a time on a multiprocessor.
			WorkgroupBytes: int(min(limits.MaxComputeWorkgroupStorageSize, driver.PortableWorkgroupBytes)),
			MaxBuffers:     int(min(limits.MaxStorageBuffersPerShaderStage, 32)),
		},
	}
}

// nameOf allows for the binding's two versions of wgpu. The older puts a number in Name.
func nameOf(about wgpu.AdapterInfo) string {
	if strings.HasPrefix(about.Name, "0x") {
		return about.DriverDescription
	}
	return about.Name
}

func list() (infos []driver.Info, err error) {
	err = withAdapters(func(adapters []*wgpu.Adapter) error {
		for _, a := range adapters {
			infos = append(infos, describe(a))
		}
		return nil
	})
	return infos, err
}

func open(index int, options driver.Options) (driver.Driver, error) {
	g := &gpu{}
	err := withAdapters(func(adapters []*wgpu.Adapter) (err error) {
		if err := driver.CheckIndex(index, len(adapters)); err != nil {
			return err
		}
		g.info = describe(adapters[index]).Restrict(options)
		var feature wgpu.FeatureName
		if g.info.Unified {
			feature = mappable
		}
		g.device, g.state, err = requestDevice(adapters[index], feature, options.Portable)
		return err
	})
	if err != nil {
		return nil, err
	}
	g.queue = g.device.GetQueue()
	g.uniforms, err = g.device.CreateBuffer(&wgpu.BufferDescriptor{
		Usage: wgpu.BufferUsageUniform | wgpu.BufferUsageCopyDst, Size: uniformBytes,
	})
	if err != nil {
		g.release()
		return nil, classify(err)
	}
	return g, nil
}
