#include "engine/neural/models/published_names.h"

#include <regex>

namespace headroom {

PublishedNames PublishedNames::ofBackbone(const Renamings& renamings)
{
    return {R"(backbone\..*)", Renamings{{R"(^backbone\.)", ""}} + renamings};
}

std::function<std::optional<std::string>(const std::string&)> PublishedNames::translator() const
{
    const std::vector<std::pair<std::regex, std::string>> rules(renamings.begin(), renamings.end());
    return [rules, coverage = std::regex(covered)](std::string name) -> std::optional<std::string> {
        if (!std::regex_match(name, coverage))
            return std::nullopt;
        for (const auto& [pattern, replacement] : rules)
            name = std::regex_replace(name, pattern, replacement);
        return name;
    };
}

Renamings transformerRenamings()
{
    return {{R"(attend\.norm)", "self_attn_layer_norm"},
            {R"(attend\.)", "self_attn."},
            {R"(look\.norm)", "encoder_attn_layer_norm"},
            {R"(look\.)", "encoder_attn."},
            {R"(feed\.norm)", "final_layer_norm"},
            {R"(feed\.layer0)", "fc1"},
            {R"(feed\.layer1)", "fc2"}};
}

} // namespace headroom
