#pragma once

#include "engine/formats/readers/legend.h"

#include <map>

namespace headroom {

/// What all of a dataset's label maps hold.
struct ValueCensus {
    struct Count {
        std::int64_t pixels = 0;
        std::int64_t inner = 0; ///< Those whose eight neighbours have the same value.
    };

    std::map<int, Count> counts;
    bool isOfColours = false; ///< The values are 0xRRGGBB rather than indices or greys.
    bool isLossy = false;
};

/// The class of each value in a dataset's label maps. docs/formats.md gives the rules.
struct LabelKey {
    std::vector<std::string> names;
    std::map<int, int> labels; ///< By value: a position among `names`, or `LabelMap::ignored`.
    std::vector<std::string> remarks;

    /// `ignored` is a value, as `ImportHints` has it. Throws if the legend could mean two things.
    static LabelKey of(const ValueCensus& census, const Legend& legend, const std::string& ignored);
};

} // namespace headroom
