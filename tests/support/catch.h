// The one place that names the Catch2 version's header and matchers.
#pragma once

#include <catch2/catch.hpp>

using Catch::Matchers::Contains;
