#pragma once

#include "engine/weights/safetensors.h"

#include <optional>
#include <regex>

namespace headroom {

/// What a model's tensors are called in the weights that timm or transformers publish for it.
class PublishedNames {
public:
    explicit PublishedNames(const std::string& model);

    /// Empty for a tensor that the published weights do not cover.
    std::optional<std::string> of(std::string tensor) const;
    /// The same, in the spelling that `file` has where versions of transformers differ.
    std::optional<std::string> in(const SafetensorsReader& file, const std::string& tensor) const;

private:
    std::regex m_covered;
    std::vector<std::pair<std::regex, std::string>> m_renamings; ///< Applied in turn.
};

} // namespace headroom
