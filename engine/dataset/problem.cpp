#include "engine/dataset/problem.h"

#include <array>

namespace headroom {
namespace {

struct KindNames {
    std::string_view name;
    std::string_view title;
};

/// In the order of `Problem::Kind`.
constexpr auto kindNames = std::to_array<KindNames>({
    {"unusable_image", "Missing or unreadable images"},
    {"unread_file", "Files that were not read"},
    {"missing_image", "Labels without an image"},
    {"left_out_object", "Objects that were left out"},
    {"conflicting_labels", "Conflicting labels"},
    {"interpretation", "Labels to check"},
    {"pixels", "Images to check"},
    {"classes", "Class names and numbers"},
    {"splits", "Splits"},
    {"repaired_object", "Objects that were repaired"},
    {"unlabelled_image", "Images without labels"},
    {"unfinished_image", "Unfinished images"},
    {"duplicate_image", "Duplicate images"},
    {"duplicate_object", "Boxes on top of each other"},
    {"tiny_object", "Boxes that are too small"},
    {"rare_class", "Classes with few examples"},
    {"rotated_boxes", "Rotated boxes"},
    {"other", "Other problems"},
});
static_assert(kindNames.size() == static_cast<std::size_t>(Problem::Kind::Other) + 1);

} // namespace

std::string nameOf(Problem::Kind kind)
{
    return std::string(kindNames.at(static_cast<std::size_t>(kind)).name);
}

Problem::Kind problemKindNamed(std::string_view name)
{
    return static_cast<Problem::Kind>(
        std::ranges::find(kindNames.begin(), kindNames.end() - 1, name, &KindNames::name) -
        kindNames.begin());
}

std::string titleOf(Problem::Kind kind)
{
    return std::string(kindNames.at(static_cast<std::size_t>(kind)).title);
}

} // namespace headroom
