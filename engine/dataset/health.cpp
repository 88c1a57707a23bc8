#include "engine/dataset/health.h"

#include "engine/text/text.h"

#include <map>

namespace headroom {
namespace {

constexpr double twinIou = 0.95;
constexpr double leastSide = 2;
constexpr double leastResizedSide = 8;
constexpr std::size_t fewestToLearnFrom = 10;

void checkImage(const Image& image, std::vector<Problem>& problems)
{
    if (image.labelled && !image.undecidedRegions().empty())
        problems.push_back(
            {image.file,
             std::format("this image is unfinished, with {}; regions whose suggestions you have "
                         "not accepted or rejected are ignored in training and scoring",
                         counted(image.undecidedRegions().size(), "undecided suggestion"))});

    std::size_t twins = 0;
    std::size_t specks = 0;
    for (auto one = image.annotations.begin(); one != image.annotations.end(); ++one) {
        const auto isTwin = [&](const Annotation& other) {
            return intersectionOverUnion(one->shape.box, other.shape.box) > twinIou;
        };
        twins += std::any_of(image.annotations.begin(), one, isTwin) ? 1 : 0;
        specks += std::min(one->shape.box.width, one->shape.box.height) < leastSide ? 1 : 0;
    }
    if (twins > 0)
        problems.push_back(
            {image.file, counted(twins, "box lies", "boxes lie") + " on top of another box"});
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

    for (const ObjectClass& one : dataset.classes) {
        if (const std::size_t count = boxes[{one.id, Split::Train}]; count < fewestToLearnFrom)
            problems.push_back({{},
                                std::format("the class '{}' has only {} to learn from", one.name,
                                            counted(count, "box", "boxes"))});
        else if (boxes[{one.id, Split::Val}] == 0)
            problems.push_back(
                {{},
                 std::format("the class '{}' has no box in val, so it is not scored", one.name)});
    }
    for (const auto& [rarer, commoner] : twinClasses(dataset))
        problems.push_back(
            {{},
             std::format("the classes '{}' and '{}' may be the same class; if so, merge them",
                         dataset.classWithId(rarer).name, dataset.classWithId(commoner).name)});
}

/// One problem per class, filed under the first image that has it.
void checkResolution(const Dataset& dataset, int size, std::vector<Problem>& problems)
{
    std::map<ClassId, std::pair<std::size_t, Path>> tiny;
    for (const Image& image : dataset.images) {
        const double factor = size > 0 ? static_cast<double>(size) / image.size.longestSide() : 1;
        for (const Annotation& annotation : image.annotations) {
            if (std::sqrt(annotation.shape.box.area()) * factor < leastResizedSide)
                ++tiny.try_emplace(annotation.classId, 0, image.file).first->second.first;
        }
    }
    for (const auto& [id, found] : tiny)
        problems.push_back(
            {found.second,
             std::format("the class '{}' has {} too small to learn, in this image and possibly "
                         "others: under {} px {}",
                         dataset.classWithId(id).name, counted(found.first, "box", "boxes"),
                         leastResizedSide,
                         size > 0
                             ? std::format("at size {}; raise the image size, or use tiles", size)
                             : "even in tiles")});
}

/// Both are folded, with no separators.
bool areAlike(const std::string& shorter, const std::string& longer)
{
    if (longer == shorter || longer == shorter + "s" || longer == shorter + "es")
        return true;
    // In short names and in codes, one letter is the whole difference.
    return shorter.size() >= 6 && longer.size() <= shorter.size() + 1 &&
           shorter.back() == longer.back() &&
           (shorter + longer).find_first_not_of("abcdefghijklmnopqrstuvwxyz") ==
               std::string::npos &&
           editDistance(shorter, longer) == 1;
}

} // namespace

std::vector<std::pair<ClassId, ClassId>> twinClasses(const Dataset& dataset)
{
    std::vector<std::pair<std::string, ClassId>> names;
    names.reserve(dataset.classes.size());
    for (const ObjectClass& one : dataset.classes)
        names.emplace_back(join(split(caseFolded(one.name), " _-"), ""), one.id);
    std::ranges::stable_sort(names, {}, [](const auto& name) { return name.first.size(); });

    std::map<ClassId, std::size_t> boxes;
    for (const Image& image : dataset.images) {
        for (const Annotation& annotation : image.annotations)
            ++boxes[annotation.classId];
    }
    std::vector<std::pair<ClassId, ClassId>> twins;
    for (auto one = names.begin(); one != names.end(); ++one) {
        for (auto other = one + 1; other != names.end(); ++other) {
            if (!areAlike(one->first, other->first))
                continue;
            auto& [rarer, commoner] = twins.emplace_back(other->second, one->second);
            if (boxes[rarer] > boxes[commoner])
                std::swap(rarer, commoner);
        }
    }
    return twins;
}

bool areManyLost(const Dataset& dataset, const std::function<bool(const Image&)>& isLost)
{
    const std::vector<const Image*> train = dataset.labelledImages(Split::Train);
    const std::vector<const Image*> val = dataset.labelledImages(Split::Val);
    const auto countIn = [&isLost](const std::vector<const Image*>& images) {
        return static_cast<std::size_t>(std::ranges::count_if(
            images, [&isLost](const Image* image) { return isLost(*image); }));
    };
    const std::size_t ofTrain = countIn(train);
    const std::size_t ofVal = countIn(val);
    return ofTrain == train.size() || areManyLost(ofTrain + ofVal, train.size() + val.size()) ||
           (ofVal > 1 && areManyLost(ofVal, val.size()));
}

std::vector<Problem> healthOf(const Dataset& dataset, int size, const Monitor& monitor)
{
    std::vector<Problem> problems;
    checkClasses(dataset, problems);
    checkResolution(dataset, size, problems);
    forEachReporting(dataset.images, "Checking images", monitor, problems,
                     [&](const Image& image) { checkImage(image, problems); });
    return problems;
}

} // namespace headroom
