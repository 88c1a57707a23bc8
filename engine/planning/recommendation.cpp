#include "engine/planning/recommendation.h"

#include "engine/planning/profile.h"

#include <format>

namespace headroom {
namespace {

constexpr std::int64_t manyImages = 2000;

} // namespace

bool isLikelyToFit(const CatalogueEntry& model, const RecommendationInputs& given)
{
    // On a card, the driver's context takes the place of the program, and more.
    const Bytes need = model.footprint.leastMemory + (given.onCard ? typicalContext / 2 : 0);
    return need <= given.memory;
}

Recommendation recommendModel(const RecommendationInputs& given)
{
    const CatalogueEntry& usual = catalogue().front();
    const CatalogueEntry& larger = catalogueEntry("fcos-resnet50");
    const std::string room = std::format("the {} that {}", formatBytes(given.memory),
                                         given.onCard ? "are free on the GPU" : "are free");
    if (!isLikelyToFit(usual, given))
        return {usual.lighter,
                std::format("It needs the least memory, and {} is unlikely to fit in {}.",
                            usual.name, room)};
    if (given.onCard && given.trainImages >= manyImages && isLikelyToFit(larger, given))
        return {
            larger.name,
            std::format(
                "It fits in {}, and {} training images are enough to train its larger backbone.",
                room, *given.trainImages)};
    return {usual.name,
            std::format("It fits in {}, and {}.", room,
                        given.trainImages >= manyImages ? "is the fastest of the accurate models"
                                                        : "learns well from few images")};
}

} // namespace headroom
