//go:build !js

package backend

import "github.com/starkgpu/starkgpu/internal/driver/webgpu"

var webGPU = webgpu.Backend
