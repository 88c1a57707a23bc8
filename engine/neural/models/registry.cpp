#include "engine/neural/models/registry.h"

#include "engine/catalogue/catalogue.h"

namespace headroom {
namespace {

std::map<std::string, ModelBuilder>& builders()
{
    static std::map<std::string, ModelBuilder> all;
    return all;
}

} // namespace

RegisterModel::RegisterModel(const std::string& name, ModelBuilder build)
{
    builders().emplace(name, std::move(build));
}

std::shared_ptr<Detector> buildDetector(const ModelDescription& description, int seed)
{
    const CatalogueEntry& entry = catalogueEntry(description.name);
    const auto builder = builders().find(entry.name);
    if (builder == builders().end())
        throw failure(
            std::format("the catalogue lists {}, but no model registers that name", entry.name));
    torch::manual_seed(static_cast<std::uint64_t>(seed));
    std::shared_ptr<Detector> detector = builder->second(
        {description.pretrainedBackbone ? Norm::FrozenBatch : Norm::Group,
         std::ssize(description.classes), description.classes, description.variant});
    if (entry.sizeMultiple % detector->sizeMultiple() != 0)
        throw failure(std::format(
            "the catalogue pads the inputs of {} to multiples of {}, but its backbone needs {}",
            entry.name, entry.sizeMultiple, detector->sizeMultiple()));
    return detector;
}

} // namespace headroom
