// Puts the player and a recording into one HTML file.
#pragma once

#include <string>

#include "app/scene/theme.h"

namespace kstep {

std::string html_document(const std::string& title, const Theme& theme, const std::string& recording_json);

}  // namespace kstep
