#include "engine/dataset/health.h"

#include "engine/core/qt_strings.h"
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
            {Problem::Kind::UnfinishedImage, image.file,
             std::format("this image is unfinished, with {}; regions whose suggestions you have "
                         "not accepted or rejected are ignored in training and scoring",
                         counted(image.undecidedRegions().size(), "undecided suggestion"))});

    std::vector<Box> twins;
    std::vector<Box> specks;
    for (auto one = image.annotations.begin(); one != image.annotations.end(); ++one) {
        if (one->shape.isStuff())
            continue;
        const Box& box = one->shape.box;
        const auto isTwin = [&box](const Annotation& other) {
            return intersectionOverUnion(box, other.shape.box) > twinIou;
        };
        if (std::any_of(image.annotations.begin(), one, isTwin))
            twins.push_back(box);
        if (std::min(box.width, box.height) < leastSide)
            specks.push_back(box);
    }
    if (!twins.empty())
        problems.push_back(
            {Problem::Kind::DuplicateObject,
             image.file,
             counted(twins.size(), "box lies", "boxes lie") + " on top of another box",
             {},
             twins.front()});
    if (!specks.empty())
        problems.push_back({Problem::Kind::TinyObject,
                            image.file,
                            std::format("{} under {} px wide or high",
                                        counted(specks.size(), "box is", "boxes are"), leastSide),
                            {},
                            specks.front()});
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
            problems.push_back({Problem::Kind::RareClass,
                                {},
                                std::format("the class '{}' has only {} to learn from", one.name,
                                            counted(count, "box", "boxes"))});
        else if (boxes[{one.id, Split::Val}] == 0)
            problems.push_back(
                {Problem::Kind::RareClass,
                 {},
                 std::format("the class '{}' has no box in val, so it is not scored", one.name)});
    }
    for (const auto& [rarer, commoner] : twinClasses(dataset))
        problems.push_back(
            {Problem::Kind::Classes,
             {},
             std::format("the classes '{}' and '{}' may be the same class; if so, merge them",
                         dataset.classWithId(rarer).name, dataset.classWithId(commoner).name)});
}

/// One problem per class, filed under the first image that has it.
void checkResolution(const Dataset& dataset, int size, std::vector<Problem>& problems)
{
    struct Found {
        Path image;
        Box first;
        std::size_t count = 0;
    };
    std::map<ClassId, Found> tiny;
    for (const Image& image : dataset.images) {
        const double factor = size > 0 ? static_cast<double>(size) / image.size.longestSide() : 1;
        for (const Annotation& annotation : image.annotations) {
            if (!annotation.shape.isStuff() &&
                std::sqrt(annotation.shape.box.area()) * factor < leastResizedSide)
                ++tiny.try_emplace(annotation.classId, Found{image.file, annotation.shape.box})
                      .first->second.count;
        }
    }
    for (const auto& [id, found] : tiny)
        problems.push_back(
            {Problem::Kind::TinyObject,
             found.image,
             std::format("the class '{}' has {} too small to learn, in this image and possibly "
                         "others: under {} px {}",
                         dataset.classWithId(id).name, counted(found.count, "box", "boxes"),
                         leastResizedSide,
                         size > 0
                             ? std::format("at size {}; raise the image size, or use tiles", size)
                             : "even in tiles"),
             {},
             found.first});
}

/// With the Cyrillic and Greek letters that look like Latin ones replaced by those.
std::string inLatinLetters(std::string_view name)
{
    static const QString foreign = toQString("аеорсухіАВЕКМНОРСТХοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ");
    constexpr std::string_view latin = "aeopcyxiABEKMHOPCTXoABEZHIKMNOPTYX";
    QString text = toQString(name).normalized(QString::NormalizationForm_KC);
    for (QChar& letter : text) {
        if (const qsizetype index = foreign.indexOf(letter); index >= 0)
            letter = QLatin1Char(latin.at(static_cast<std::size_t>(index)));
    }
    return text.toStdString();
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
        names.emplace_back(join(split(caseFolded(inLatinLetters(tidied(one.name))), " _-"), ""),
                           one.id);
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
    for (std::int64_t done = 0; const Image& image : dataset.images) {
        monitor.advance({"Checking images", done++, std::ssize(dataset.images)});
        checkImage(image, problems);
    }
    return problems;
}

} // namespace headroom
