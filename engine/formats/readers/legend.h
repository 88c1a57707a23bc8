#pragma once

#include "engine/formats/source.h"

namespace headroom {

/// What the numbers or colours of label maps stand for.
struct Legend {
    struct Entry {
        std::string name;
        int index = 0;
        std::optional<int> colour; ///< 0xRRGGBB
        bool isIgnored = false;    ///< By its name, such as "void".
    };

    Path file; ///< Empty for a published dataset's.
    std::vector<Entry> entries;
    /// Whatever it does not list is ignored, as in Cityscapes' benchmark.
    bool ignoresTheRest = false;
    bool statesIndices = false; ///< Otherwise they are the positions in the list.
    bool isOwn = false;         ///< Headroom wrote it, so it lists only classes, and 255 is void.

    bool hasColours() const { return !entries.empty() && entries.front().colour; }
    /// Whether it has only names, which any kind of labels may have beside it.
    bool isPlainList() const { return !statesIndices && !hasColours(); }

    /// A line for each class, with its name and perhaps its index or its colour, in any order. It
    /// may be a table with a heading.
    static Legend parse(std::string_view text);
    /// That of Cityscapes or VOC, or the nearest list of classes above the label map. It may be
    /// empty.
    static Legend of(const Path& labelMap, const ImportSource& source);
    /// Whether a file has the name of such a list.
    static bool mayBeIn(const Path& file);
};

} // namespace headroom
