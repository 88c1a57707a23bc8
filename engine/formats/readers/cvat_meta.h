#pragma once

#include "engine/formats/parsed_labels.h"
#include "engine/formats/xml.h"

namespace headroom {

/// A task of a CVAT project, as far as it takes to tell whose frame a number means.
struct CvatTask {
    std::string id;
    std::string video; ///< The name of its source file.
    Split split = Split::None;

    std::optional<Size> size; ///< Of its video.
    /// How many frames the tasks before it have. A project's export may add that to its numbers.
    std::int64_t framesBefore = 0;
};

/// What the <meta> of a CVAT file says.
struct CvatMeta {
    std::vector<std::string> labels; ///< In order, and without the points of skeletons.
    std::map<std::string, std::shared_ptr<const Skeleton>> skeletons; ///< By label.
    /// The input type, such as "checkbox", by label and attribute.
    std::map<std::pair<std::string, std::string>, std::string> attributeTypes;
    std::vector<CvatTask> tasks;
    std::optional<Size> size; ///< Of the video, where the file is of one task.

    static CvatMeta of(const pugi::xml_node& meta);
};

} // namespace headroom
