package backend

import "github.com/starkgpu/starkgpu/internal/driver/browser"

var webGPU = browser.Backend
