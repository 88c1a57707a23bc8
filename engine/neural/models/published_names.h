#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace headroom {

/// Regular expressions and their replacements, which are applied in turn. Headroom keeps a
/// convolution and its norm in one module, where timm and transformers have two.
using Renamings = std::vector<std::pair<std::string, std::string>>;

inline Renamings operator+(Renamings first, const Renamings& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// What a model's tensors are called in the weights that are published for it.
struct PublishedNames {
    std::string covered; ///< A regular expression for the tensors that those weights have.
    Renamings renamings;
    /// A start of names that some versions of the publishing library leave out.
    std::string optionalPrefix;

    /// For weights that hold only a backbone, under the names that `renamings` give its tensors.
    static PublishedNames ofBackbone(const Renamings& renamings);

    /// From a tensor's own name to its published one, which is empty if it is not covered.
    std::function<std::optional<std::string>(const std::string&)> translator() const;
};

/// Matches all that a whole network has learnt.
inline constexpr const char* everyLearntTensor = R"((backbone|neck|head)\.(?!.*\.reach$).*)";

/// For the blocks of `layers/transformer.h`, as transformers names them.
Renamings transformerRenamings();

} // namespace headroom
