#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace headroom {

/// The 80 classes, in the order of their ids.
const std::vector<std::string>& cocoClasses();
/// Their ids in COCO's label files, which have gaps.
std::vector<std::int64_t> cocoCategoryIds();

/// Where `name` is among `classes`. Failing an exact match, it overlooks letter case, spaces,
/// dashes and underscores, and takes Pascal VOC's names for COCO's.
std::optional<std::size_t> indexOfClass(std::span<const std::string> classes,
                                        const std::string& name);

} // namespace headroom
