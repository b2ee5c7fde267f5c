// For an image, a theme in which the clusters wear their centroids' own colours.
#pragma once

#include "app/inspect/async_rasterizer.h"
#include "app/scene/theme.h"

namespace kstep {

// The usual theme of that kind, unless `rendered` has an image.
std::shared_ptr<const Theme> theme_for(ThemeKind kind, const RenderedStep& rendered);

}  // namespace kstep
