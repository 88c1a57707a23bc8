#pragma once

#include <functional>
#include <string>
#include <vector>

namespace headroom::test {

/// One parser. For any bytes it must return or throw an `Error`, and what it accepts must be sound.
struct FuzzTarget {
    std::string name;
    std::function<void(std::string_view)> parse;
    std::function<std::vector<std::string>()> samples; ///< Inputs that it accepts.
};

const std::vector<FuzzTarget>& fuzzTargets();

} // namespace headroom::test
