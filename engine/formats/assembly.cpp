#include "engine/formats/assembly.h"

#include "engine/core/text.h"
#include "engine/formats/split_lists.h"
#include "engine/imaging/image_file.h"

#include <format>
#include <map>

namespace headroom {
namespace {

/// Less than this beyond an edge is rounding, such as that of YOLO's six decimals.
constexpr double overhangTolerance = 0.01;

void applyTo(Annotation& annotation, const Transform& transform)
{
    annotation.box = transform(annotation.box);
    for (Keypoint& keypoint : annotation.parts.keypoints)
        keypoint.position = transform(keypoint.position);
    for (Polygon& polygon : annotation.parts.polygons) {
        for (Point& point : polygon)
            point = transform(point);
    }
}

double overhang(const Box& box, Size size)
{
    return std::max({-box.x, -box.y, box.right() - size.width, box.bottom() - size.height});
}

/// Empty if the box can be kept.
std::string faultOf(const Box& box, Size size)
{
    if (!std::isfinite(box.right()) || !std::isfinite(box.bottom()))
        return "has a coordinate that is missing or not a number";
    if (box.area() <= 0)
        return "has no area";
    if (intersection(box, Box::covering(size)).area() <= 0)
        return "lies outside the image";
    return {};
}

/// A label's claim to be about an image.
struct Claim {
    Path file;
    const StatedImage* stated = nullptr;
    std::pair<bool, bool> strength;
};

class Assembler {
public:
    Assembler(StatedLabels& labels, const Source& source, const ImageFinder& finder)
        : m_problems(labels.problems),
          m_source(source),
          m_finder(finder),
          m_lists(source, finder, labels)
    {
        for (const std::string& name : labels.classes) {
            if (!trimmed(name).empty())
                classIdOf(name);
        }
    }

    /// Where several labels lead to one image, one that names it exactly beats one that found it
    /// by a guess, and one with a split beats one without. Of equals, the first wins.
    void claimImage(const StatedImage& stated)
    {
        Claim claim{locate(stated)};
        const std::string file = folded(toUtf8(claim.file));
        const std::string name = '/' + folded(stated.names.front());
        const bool exact = file.ends_with(name) || file.substr(0, file.rfind('.')).ends_with(name);
        claim.strength = {exact, stated.split != Split::None};
        claim.stated = &stated;
        const auto [held, isNew] = m_winners.emplace(claim.file, claim);
        if (claim.strength > held->second.strength)
            held->second = claim;
        m_claims.push_back(std::move(claim));
    }

    const std::vector<Claim>& claims() const { return m_claims; }

    void addLabelled(const Claim& claim)
    {
        const StatedImage& stated = *claim.stated;
        const Path& file = claim.file;
        if (const StatedImage* winner = m_winners.at(file).stated; winner != &stated)
            throw badInput(std::format("left out the labels for '{}', as {} has its own in {}",
                                       stated.names.front(), toUtf8(file),
                                       toUtf8(winner->labelFile)),
                           stated.labelFile);
        Image image = measure(file, stated.split);
        checkSize(stated, image);
        for (const StatedObject& object : stated.objects)
            addObject(object, stated, image);
        // An image that lost all of its boxes is not known to be empty.
        image.labelled =
            !image.annotations.empty() || (stated.objects.empty() && !stated.lostObjects);
        m_dataset.images.push_back(std::move(image));
    }

    void addUnlessLabelled(const Path& file)
    {
        if (m_winners.contains(file))
            return;
        m_dataset.images.push_back(measure(file, Split::None));
        m_problems.push_back({file, "this image has no labels, and counts as not labelled yet"});
    }

    Dataset finish()
    {
        std::map<std::string, std::string> spellings;
        for (const ObjectClass& objectClass : m_dataset.classes) {
            if (const auto [twin, isNew] =
                    spellings.emplace(folded(objectClass.name), objectClass.name);
                !isNew)
                m_problems.push_back(
                    {m_source.path(), std::format("the classes '{}' and '{}' differ only in case",
                                                  twin->second, objectClass.name)});
        }
        return std::move(m_dataset);
    }

private:
    Path locate(const StatedImage& stated) const
    {
        for (const std::string& name : stated.names) {
            const std::vector<Path> found = m_finder.find(name, stated.labelFile, stated.split);
            if (found.size() == 1)
                return found.front();
            if (found.size() > 1)
                throw badInput(std::format("'{}' could mean {} or {}", name, toUtf8(found[0]),
                                           toUtf8(found[1])),
                               stated.labelFile, "name the right folder with --images");
        }
        throw badInput(std::format("cannot find the image '{}'", stated.names.front()),
                       stated.labelFile, "if it is elsewhere, name its folder with --images");
    }

    Image measure(const Path& file, Split statedSplit) const
    {
        Image image{.file = file, .size = sizeOf(readImage(file))};
        for (const Split split :
             {m_lists.splitOf(file), statedSplit, m_source.splitByFolder(file)}) {
            if (image.split == Split::None)
                image.split = split;
        }
        return image;
    }

    void checkSize(const StatedImage& stated, const Image& image)
    {
        if (!stated.size || *stated.size == image.size)
            return;
        const bool turned = *stated.size == Size{image.size.height, image.size.width};
        m_problems.push_back(
            {stated.labelFile,
             std::format("'{}' is {}x{}, not {}x{} as declared{}", toUtf8(image.file.filename()),
                         image.size.width, image.size.height, stated.size->width,
                         stated.size->height,
                         turned ? "; if it was labelled without its EXIF rotation, its boxes are "
                                  "misplaced"
                                : "")});
    }

    void addObject(const StatedObject& object, const StatedImage& stated, Image& image)
    {
        const auto report = [&](std::string_view what) {
            m_problems.push_back(
                {stated.labelFile,
                 std::format("box {} ('{}') of '{}' {}", &object - stated.objects.data() + 1,
                             trimmed(object.className), toUtf8(image.file.filename()), what)});
        };
        Annotation annotation = object.annotation;
        if (stated.normalised)
            applyTo(annotation, Transform::resizing({1, 1}, image.size));
        const std::string fault = trimmed(object.className).empty()
                                      ? "has no class"
                                      : faultOf(annotation.box, image.size);
        if (!fault.empty()) {
            report(fault + ", and was left out");
            return;
        }
        if (const double excess = overhang(annotation.box, image.size); excess > 1e-9) {
            if (excess > overhangTolerance)
                report("reaches outside the image, and was clipped");
            annotation.box = intersection(annotation.box, Box::covering(image.size));
        }
        annotation.classId = classIdOf(object.className);
        image.annotations.push_back(std::move(annotation));
    }

    ClassId classIdOf(std::string_view statedName)
    {
        const std::string name(trimmed(statedName));
        const auto [entry, isNew] = m_classIds.emplace(name, std::ssize(m_classIds) + 1);
        if (isNew)
            m_dataset.classes.push_back({entry->second, name});
        return entry->second;
    }

    std::vector<Problem>& m_problems;
    const Source& m_source;
    const ImageFinder& m_finder;
    SplitLists m_lists;
    Dataset m_dataset;
    std::map<std::string, ClassId> m_classIds;
    std::vector<Claim> m_claims;
    std::map<Path, Claim> m_winners;
};

} // namespace

Dataset assembleDataset(StatedLabels& labels, const Source& source, const ImageFinder& finder,
                        const Monitor& monitor)
{
    Assembler assembler(labels, source, finder);
    forEachReporting(labels.images, "Finding images", monitor, labels.problems,
                     [&](const StatedImage& image) { assembler.claimImage(image); });
    forEachReporting(assembler.claims(), "Reading images", monitor, labels.problems,
                     [&](const Claim& claim) { assembler.addLabelled(claim); });
    forEachReporting(finder.chosenImages(), "Looking for unlabelled images", monitor,
                     labels.problems, [&](const Path& file) { assembler.addUnlessLabelled(file); });
    return assembler.finish();
}

} // namespace headroom
