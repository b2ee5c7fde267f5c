// Lets the CPU take over from a GPU that fails.
#pragma once

#include "engine/raster/device.h"

namespace kstep {

// Wraps `gpu` so that a call which throws a DeviceError is repeated on the fallback device, which then gets
// all later calls too. A step holds no state of a back end, so a run goes on from where it was.
// `open_fallback` is called when the fallback is first needed.
Device with_failover(Device gpu, std::function<Device(Progress&)> open_fallback);

}  // namespace kstep
