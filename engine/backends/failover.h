// Lets the CPU take over from a card that fails.
#pragma once

#include "engine/raster/device.h"

namespace kstep {

// The same device, except that work which throws a DeviceError is done again on the spare, as is all later
// work. Steps hold nothing of a back end's, so a run goes on from where it was. The spare is opened once, if
// ever.
Device with_failover(Device card, std::function<Device(Progress&)> open_spare);

}  // namespace kstep
