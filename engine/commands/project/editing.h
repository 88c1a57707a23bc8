#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/class_edits.h"
#include "engine/dataset/image_edits.h"

namespace headroom {

/// An empty project in a new or empty folder.
void createProject(const Path& folder);

/// Stores the edit that `make` derives from the project's dataset and the ids that are free.
Edit editProject(const Path& project, const std::function<Edit(const Dataset&, FreeIds)>& make);

struct FoundImages {
    std::vector<Image> images;
    std::optional<Levels> levels;
};

/// The images at or below `inputs`, unlabelled and ready for `addImages`. One that cannot be read
/// is a notice; this throws if there are none. `mapping` is the project's.
FoundImages findImages(const std::vector<Path>& inputs, const PixelMapping& mapping,
                       const Monitor& monitor);

/// The images that are, or lie below, one of `inputs`. A bare file name will do too.
std::vector<ImageId> imagesAt(const Dataset& dataset, const std::vector<Path>& inputs);

} // namespace headroom
