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

/// Whether the name of the picture or of a folder says that it holds classes, as in VOC and
/// Cityscapes.
bool isNamedLabelMap(const MaskPicture& mask);
/// Where a dataset has pictures of both kinds, or of one kind in several forms, these two give
/// those that suit best.
std::vector<MaskPicture> picturesOfClasses(std::vector<MaskPicture> masks);
std::vector<MaskPicture> picturesOfObjects(std::vector<MaskPicture> masks);

bool speaksOfMasks(const Path& name);
/// Whether its name, or that of a folder between it and `root`, speaks of masks.
bool holdsMasksByName(const Path& folder, const Path& root);

/// The numbers in a name, which pair "mask_7" with "frame_7".
std::string digitsOf(std::string_view stem);

/// Empty if its name leads to no photo. `photoNumbered` gives the stem of the only one with those
/// `digitsOf`.
std::optional<MaskPicture>
asMaskPicture(const Path& file, const std::function<bool(const std::string&)>& isPhotoStem,
              const std::function<std::optional<std::string>(const std::string&)>& photoNumbered);

/// Such a mask of objects can only be black and white.
bool isJpegName(const Path& file);

/// Whether it is made of flat regions, of which some are black or white unless they are few.
bool looksLikeMask(const Path& file);

} // namespace headroom
