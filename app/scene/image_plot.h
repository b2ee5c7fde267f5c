// How the pixels of an image are plotted: in their centroids' own colours, and in bins that suit whole
// numbers.
#pragma once

#include "app/inspect/rendered_step.h"
#include "app/scene/theme.h"

namespace kstep {

// The usual theme of that kind, unless `rendered` has an image.
std::shared_ptr<const Theme> theme_for(ThemeKind kind, const RenderedStep& rendered);

// An image's values are whole numbers, which would leave stripes in bins of any other width. So, for an
// image, this widens the bins to hold equally many of them. Any other viewport stays as it is.
Viewport with_whole_levels(Viewport viewport, const Dataset& data);

}  // namespace kstep
