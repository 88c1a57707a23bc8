#pragma once

#include "engine/dataset/merging.h"
#include "engine/dataset/problem.h"
#include "engine/formats/source.h"
#include "engine/imaging/inspector.h"

#include <map>
#include <unordered_set>

namespace headroom {

struct ImportRequest {
    Path source; ///< A folder, a zip, a label file or a video.
    /// A folder or a video with the images, if they are not near the labels.
    std::optional<Path> imagesFolder;
    std::optional<std::string> format; ///< Detected unless given.
    ImportHints hints;
    std::optional<int> labelSet; ///< Counted from 1, where the source holds several.
    std::optional<int> every;    ///< The step between the frames that are taken from a video.
    Split split = Split::None;   ///< For all images, whatever the labels say.

    /// Images that have no label file were checked, and hold no objects.
    bool unlabelledAreEmpty = false;
    ExistingLabels existing = ExistingLabels::Keep;
    std::optional<Bands> bands; ///< For the whole project.
    bool isDryRun = false;      ///< It only reports what it would do.

    /// Gets a line on each label set, before the import is refused for want of `labelSet`.
    std::function<void(const std::vector<std::string>&)> offerLabelSets = [](const auto&) {};
};

/// What an import works with besides the user's files.
struct ImportWorkspace {
    ImageInspector inspector;
    /// A folder for what is unpacked or extracted, the same one each time. It is asked for only if
    /// it is needed, and nothing else is written.
    std::function<Path()> copies;
    /// Where to look for labels that come with no images.
    std::vector<Path> knownImages;
};

struct ImportedDataset {
    std::string format;
    Dataset dataset;
    std::vector<Problem> problems;
    /// See `PlacedImage::otherFrame`.
    std::unordered_map<Path, std::vector<Annotation>> otherFrames;
    std::size_t inUnclearFrame = 0;
    /// The images that are empty only by `unlabelledAreEmpty`.
    std::unordered_set<Path> assumedEmpty;
    bool hasIndices = false; ///< The label files refer to the classes by their positions.
};

/// The label formats, then "images", which passes over any labels.
std::vector<std::string> importFormatNames();

/// One bad file or box is a problem and costs only itself; this throws if nothing at all could be
/// read.
ImportedDataset readDataset(const ImportRequest& request, ImportWorkspace& workspace,
                            const Monitor& monitor);

} // namespace headroom
