#pragma once

#include "engine/core/path.h"
#include "engine/dataset/fingerprint.h"
#include "engine/dataset/pixel_mapping.h"
#include "engine/dataset/skeleton.h"
#include "engine/geometry/shape.h"

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace headroom {

using ClassId = std::int64_t;
using ImageId = std::int64_t;
using ObjectId = std::int64_t;

/// Higher than any that the project has had, so that no id is used twice.
struct FreeIds {
    ClassId forClass = 1;
    ImageId forImage = 1;
};

enum class Split { None, Train, Val, Test };
inline constexpr std::array allSplits{Split::Train, Split::Val, Split::Test};

std::string nameOf(Split split);
/// Also knows the spellings of other tools, such as "valid" and "val2017". `None` if it is none.
Split splitNamed(std::string_view name);

struct ObjectClass {
    ClassId id = 0; ///< Never changes and is never reused within a project.
    std::string name;
    std::optional<std::uint32_t> colour; ///< 0xRRGGBB, if the user has chosen one.
    std::vector<ClassId> absorbed;       ///< The classes that were merged into it.
    Skeleton skeleton;
    std::string supercategory; ///< COCO's.
    /// How many indices its source left unused just before its own. A YOLO export leaves them too.
    int gapBefore = 0;

    bool operator==(const ObjectClass&) const = default;
};

using Attributes = std::map<std::string, std::variant<bool, double, std::string>>;

/// One labelled object, in pixels of the upright image.
struct Annotation {
    ClassId classId = 0;
    Shape shape;
    bool crowd = false;     ///< A region of many objects, in which detections are not judged.
    bool difficult = false; ///< It is trained on. As in VOC, finding it or not changes no score.
    /// Unique within its image, and kept through every edit. 0 until `numberObjects` gives it one.
    ObjectId id = 0;
    std::optional<std::int64_t> trackId; ///< Shared with the same object in a video's other frames.
    Attributes attributes;

    bool operator==(const Annotation&) const = default;
};

/// Gives the objects that have no id one above all the others' and above `highestUsed`, and sorts
/// them by id.
void numberObjects(std::vector<Annotation>& objects, ObjectId highestUsed = 0);

/// Whether both hold the same classes and boxes, in any order and within `tolerance` pixels.
bool sameObjects(const std::vector<Annotation>& a, const std::vector<Annotation>& b,
                 double tolerance);

/// An object that a model suggests. It is no label, and is never trained on, until it is accepted.
struct Suggestion {
    ClassId classId = 0;
    Shape shape;
    double score = 0;
    std::string source; ///< The name of the run or the model that made it, if that is known.
    /// Unless it is 0, the suggestion is only a mask for the label with that id.
    ObjectId completes = 0;

    bool operator==(const Suggestion&) const = default;
};

/// From this score on, a suggestion is likely enough to be an object that it needs a decision.
inline constexpr double doubtfulScore = 0.2;

struct Image {
    ImageId id = 0; ///< Never changes and is never reused within a project.
    Path file;
    Size size; ///< Upright, after any EXIF rotation.
    Split split = Split::None;
    /// With no annotations, this tells "checked and empty" from "not labelled yet".
    bool labelled = false;
    std::vector<Annotation> annotations; ///< Sorted by id.
    bool reviewed = false;
    std::vector<Suggestion> suggestions; ///< Best first.
    /// Where an import had to drop an object. All of the image, if it could not tell where.
    std::vector<Box> ignored;
    std::optional<Fingerprint> fingerprint; ///< Of the picture that the labels belong to.
    /// Shared with the images that are so like it that they belong in its split. 0 if there are
    /// none.
    ImageId group = 0;
    /// In a run's labels alone: the run, or the weights that it started from, trained on it or on a
    /// copy of it. It is not scored.
    bool learnt = false;
    /// Where a suggestion was rejected, until the image is finished.
    std::vector<Box> rejected;

    /// Null if there is no such object.
    const Annotation* findObject(ObjectId object) const;
    /// The doubtful suggestions that no label covers, unless the image has been reviewed.
    std::vector<Box> undecidedRegions() const;
    /// Those and `ignored`, which are neither objects nor background.
    std::vector<Box> ignoredRegions() const;
    /// Whether any label is stuff. What no label covers is then ignored, rather than background.
    bool hasLabelMap() const;
    /// It has labels, but may have more objects than those.
    bool isUnfinished() const { return labelled && !ignoredRegions().empty(); }

    bool operator==(const Image&) const = default;
};

std::vector<Path> filesOf(const std::vector<Image>& images);
std::vector<const Image*> pointersTo(const std::vector<Image>& images);

struct Dataset {
    std::vector<ObjectClass> classes;
    std::vector<Image> images;
    PixelMapping mapping;

    /// The position of a class in `classes`, which is what a model calls it.
    int labelOf(ClassId id) const;
    /// Each class's position in a YOLO list of names, which counts the gaps.
    std::vector<int> classIndices() const;
    /// Also finds a name that only looks the same.
    std::optional<ClassId> classNamed(std::string_view name) const;
    bool hasClass(ClassId id) const;
    const ObjectClass& classWithId(ClassId id) const;
    /// For a project's dataset, whose images are sorted by id. Null if there is no such image.
    const Image* findImage(ImageId id) const;
    const Image& imageWithId(ImageId id) const;
    std::vector<ImageId> unlabelledIds() const;
    std::vector<std::string> classNames() const;
    std::vector<Skeleton> skeletons() const;
    /// The images of a split that may be trained or scored on.
    std::vector<const Image*> labelledImages(Split split) const;
    /// Those of the val split, or of the train split if there are none.
    std::vector<const Image*> validationImages() const;
    std::size_t boxCount() const;
    /// Whether a split's labelled images have any box that is no crowd.
    bool hasObjects(Split split) const;

    bool operator==(const Dataset&) const = default;
};

} // namespace headroom
