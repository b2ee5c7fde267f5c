// The one place that knows the version of Catch2. Tests use the names of version 2.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>

using Catch::Approx;
// NOLINTNEXTLINE(readability-identifier-naming): Catch2 gives the name
inline auto Contains(const std::string& part) { return Catch::Matchers::ContainsSubstring(part); }
using TestListener = Catch::EventListenerBase;
#else
#include <catch2/catch.hpp>

using Catch::Matchers::Contains;
#ifdef CATCH_CONFIG_EXTERNAL_INTERFACES
using TestListener = Catch::TestEventListenerBase;
#endif
#endif
