#pragma once

#include "engine/core/path.h"

#include <functional>
#include <optional>
#include <vector>

// Telling the pictures that hold masks from photos, by their names and by a look at some.

namespace headroom {

struct MaskPicture {
    Path file;
    std::string photo;     ///< The stem of the photo that it belongs to.
    std::string className; ///< Empty unless its name or its folder gives one.
    /// Its name or its folder tells it from other masks of the photo, so it shows one object.
    bool isOneOfSeveral = false;
};

/// Whether its name, or that of a folder between it and `root`, speaks of masks.
bool isNamedLikeMask(const Path& file, const Path& root);

/// Empty if its name leads to no photo that `isPhotoStem` knows.
std::optional<MaskPicture>
asMaskPicture(const Path& file, const std::function<bool(const std::string&)>& isPhotoStem);

/// Whether it is made of flat regions, and some of it is black.
bool looksLikeMask(const Path& file);

} // namespace headroom
