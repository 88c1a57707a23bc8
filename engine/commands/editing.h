#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/class_edits.h"
#include "engine/dataset/image_edits.h"

namespace headroom {

/// An empty project in a new or empty folder.
void createProject(const Path& folder);

/// Stores the edit that `make` derives from the project's dataset and a class id that is free.
Edit editProject(const Path& project,
                 const std::function<Edit(const Dataset&, ClassId freeId)>& make);

/// False for an image, and for a folder with no file that is named like a label file.
bool mayHoldLabels(const Path& path);

/// The images at or below `inputs`, unlabelled and ready for `addImages`. One that cannot be read
/// is a notice; this throws if there are none.
std::vector<Image> gatherImages(const std::vector<Path>& inputs, const Monitor& monitor);

/// The images that are, or lie below, one of `inputs`. A bare file name will do too.
std::vector<ImageId> imagesAt(const Dataset& dataset, const std::vector<Path>& inputs);

/// What imports reported, then what `healthOf` finds.
std::vector<Problem> checkProject(const Path& project, const Monitor& monitor);

/// Copies labels, images and runs into a new or empty folder, as a project that depends on nothing
/// outside it. Returns the number of images.
std::size_t backUpProject(const Path& project, const Path& folder, const Monitor& monitor);

} // namespace headroom
