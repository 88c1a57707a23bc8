#include "engine/catalogue/coco_classes.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/models/detr/class_adapter.h"
#include "engine/neural/models/detr/set_criterion.h"
#include "tests/neural/cases.h"
#include "tests/neural/tensors.h"

namespace headroom::test {
namespace {

/// What a new adapter makes of a query that is sure of one COCO category.
Tensor adapted(const std::vector<std::string>& classes, std::int64_t category)
{
    const Tensor logits = torch::zeros({1, 1, detr::cocoCategories});
    logits[0][0][category] = 30;
    return detr::ClassAdapter(4, classes)
        .forward(torch::randn({1, 1, 4}), logits)
        .softmax(2)
        .flatten();
}

void classesStartFromWhatCocoKnows()
{
    constexpr std::int64_t dog = 18;
    constexpr std::int64_t bear = 23;
    const auto startsAs = [](std::int64_t category, torch::ArrayRef<float> expected) {
        expectBelow(relativeError(adapted({"raccoon", "Dog"}, category), torch::tensor(expected)),
                    1e-5);
    };
    startsAs(dog, {0, 1, 0});
    startsAs(bear, {0.5, 0, 0.5});
    startsAs(detr::cocoCategories - 1, {0, 0, 1});
    expect(cocoClasses().at(static_cast<std::size_t>(
               adapted(cocoClasses(), dog).argmax().item<int>())) == "dog");
}

/// Objects of 8 px in a row, and queries that are sure of the first few of them, in reverse.
NamedTensors lossesOfRow(int objects, int queries, const std::vector<Box>& ignored = {})
{
    Target target{.ignored = ignored};
    std::vector<Box> found;
    for (int index = 0; index < std::max(objects, queries); ++index) {
        const Box box{10.0 * index, 0, 8, 8};
        if (index < objects)
            target.objects.push_back({box, 0});
        if (index < queries)
            found.insert(found.begin(), box);
    }
    BatchStats batch;
    batch.add(target);
    const Tensor extent = torch::full({4}, 200.0);
    return detr::setCriterion({torch::tensor({20.0F, 0.0F}).repeat({1, queries, 1}),
                               toCentres(toCorners(found) / extent).unsqueeze(0), extent},
                              {&target, 1}, batch);
}

void objectsBeyondTheQueriesTeachNothing()
{
    for (const int objects : {5, 12}) {
        for (const auto& [name, loss] : lossesOfRow(objects, 5))
            expectBelow(loss.item<double>(), 1e-3);
    }
}

void spareQueriesAreBackgroundUnlessIgnored()
{
    expect(lossesOfRow(3, 5).at("class").item<double>() > 1);
    expectBelow(lossesOfRow(3, 5, {{30, 0, 20, 8}}).at("class").item<double>(), 1e-3);
}

} // namespace

std::vector<Case> detrCases()
{
    return {
        {"classes start from what COCO knows", classesStartFromWhatCocoKnows},
        {"objects beyond the queries teach nothing", objectsBeyondTheQueriesTeachNothing},
        {"spare queries are background unless ignored", spareQueriesAreBackgroundUnlessIgnored}};
}

} // namespace headroom::test
