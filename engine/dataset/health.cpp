#include "engine/dataset/health.h"

#include "engine/core/text.h"

#include <map>

namespace headroom {
namespace {

constexpr double twinIou = 0.95;
constexpr double leastSide = 2;
constexpr std::size_t fewestToLearnFrom = 10;

void checkImage(const Image& image, std::vector<Problem>& problems)
{
    if (std::error_code ignored; !fs::exists(image.file, ignored))
        problems.push_back({image.file, "this image is missing"});
    std::size_t twins = 0;
    std::size_t specks = 0;
    for (auto one = image.annotations.begin(); one != image.annotations.end(); ++one) {
        const auto isTwin = [&](const Annotation& other) {
            return intersectionOverUnion(one->box, other.box) > twinIou;
        };
        twins += std::any_of(image.annotations.begin(), one, isTwin) ? 1 : 0;
        specks += std::min(one->box.width, one->box.height) < leastSide ? 1 : 0;
    }
    if (twins > 0)
        problems.push_back(
            {image.file, counted(twins, "box lies", "boxes lie") + " on top of another"});
    if (specks > 0)
        problems.push_back(
            {image.file, std::format("{} under {} px wide or high",
                                     counted(specks, "box is", "boxes are"), leastSide)});
}

void checkClasses(const Dataset& dataset, std::vector<Problem>& problems)
{
    std::map<std::pair<ClassId, Split>, std::size_t> boxes;
    for (const Image& image : dataset.images) {
        for (const Annotation& annotation : image.annotations)
            ++boxes[{annotation.classId, image.split}];
    }
    std::map<std::string, std::string> spellings;
    for (const ObjectClass& one : dataset.classes) {
        if (const std::size_t count = boxes[{one.id, Split::Train}]; count < fewestToLearnFrom)
            problems.push_back({{},
                                std::format("the class '{}' has only {} to learn from", one.name,
                                            counted(count, "box", "boxes"))});
        else if (boxes[{one.id, Split::Val}] == 0)
            problems.push_back(
                {{},
                 std::format("the class '{}' has no box in val, so it is not scored", one.name)});
        if (const auto [other, isNew] =
                spellings.emplace(join(split(folded(one.name), " _-"), ""), one.name);
            !isNew)
            problems.push_back(
                {{}, std::format("the classes '{}' and '{}' may be one", other->second, one.name)});
    }
}

} // namespace

std::vector<Problem> healthOf(const Dataset& dataset, const Monitor& monitor)
{
    std::vector<Problem> problems;
    checkClasses(dataset, problems);
    forEachReporting(dataset.images, "Checking images", monitor, problems,
                     [&](const Image& image) { checkImage(image, problems); });
    return problems;
}

} // namespace headroom
