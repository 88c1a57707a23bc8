#pragma once

#include "engine/commands/dataset/import.h"
#include "tests/support/fixtures.h"

namespace headroom::test {

/// For sources that need nothing unpacked.
ImportedDataset readRequest(const ImportRequest& request);
ImportedDataset read(const Path& source);

/// A label file beside a.jpg and b.jpg, of 100 by 80.
ImportedDataset readBeside(std::string_view name, std::string_view content,
                           const ImportHints& hints = {});

/// "name split: class x y width height, ..." for each image.
std::string listing(const Dataset& dataset);
std::string listing(const ImportedDataset& imported);

/// What the objects of the first image have besides their boxes, such as
/// "mask 12 turned 4x2@30 nose=1,2 track 3 colour=red;".
std::string partsOf(const Dataset& dataset);
std::string partsOf(const ImportedDataset& imported);

/// "file: message" for each.
std::string listing(const std::vector<Problem>& problems);
std::string problemsOf(const ImportedDataset& imported);

/// A box from `xmin`, 20 to `xmax`, 60.
std::string vocObject(std::string_view name, std::string_view xmin, std::string_view xmax,
                      std::string_view extra = {});
std::string vocFile(const std::string& body = vocObject("cat", "10", "30"));

/// A JPEG with that EXIF orientation.
std::string withOrientation(std::string jpeg, int orientation);

/// The bytes of a PNG of 8-bit indices into `colours`, which are 0xRRGGBB.
std::string palettePng(const cv::Mat& indices, const std::vector<int>& colours);

/// The entries are names, as they are, and contents.
void writeZip(const Path& file, const std::vector<std::pair<std::string, std::string>>& entries);

/// A COCO file for a.jpg, with the classes cat and dog.
std::string cocoFile(const std::string& annotations,
                     const std::string& size = R"("width": 100, "height": 80)");

/// Classes and files with awkward names, three splits, and objects with flags, attributes and every
/// kind of part.
Dataset randomDataset(const Scratch& scratch, int seed);

/// The hash of each file below `folder`.
std::map<Path, std::string> hashesBelow(const Path& folder);

} // namespace headroom::test
