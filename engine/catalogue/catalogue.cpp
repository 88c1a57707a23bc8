#include "engine/catalogue/catalogue.h"

#include "engine/core/phrases.h"

#include <algorithm>
#include <format>

namespace headroom {

const std::vector<CatalogueEntry>& catalogue()
{
    static const std::vector<CatalogueEntry> entries{
        {"fcos-resnet18", "The default: accurate with a few hundred images",
         HubFile{"timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf",
                 "model.safetensors",
                 "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612", 46'807'446},
         "fcos-nano"},
        {"fcos-resnet50", "Larger and slower, for harder data",
         HubFile{"timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef",
                 "model.safetensors",
                 "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb", 102'469'840},
         "fcos-resnet18"},
        {"fcos-nano", "Small and fast; trains from scratch with no download", std::nullopt},
    };
    return entries;
}

std::vector<std::string> modelNames()
{
    std::vector<std::string> names;
    for (const CatalogueEntry& entry : catalogue())
        names.push_back(entry.name);
    return names;
}

const CatalogueEntry& catalogueEntry(const std::string& name)
{
    const auto found = std::ranges::find(catalogue(), name, &CatalogueEntry::name);
    if (found == catalogue().end())
        throw badInput(std::format("there is no model named '{}'", name), {},
                       "choose one of " + join(modelNames(), ", "));
    return *found;
}

} // namespace headroom
