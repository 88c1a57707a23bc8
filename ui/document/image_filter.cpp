#include "ui/document/image_filter.h"

#include "engine/dataset/image_edits.h"
#include "engine/text/text.h"

namespace headroom::ui {
namespace {

using State = ImageFilter::State;
using Order = ImageFilter::Order;

QString nameOf(const Image& image)
{
    return QString::fromStdU16String(image.file.filename().u16string());
}

bool isIn(State state, const Image& image)
{
    switch (state) {
    case State::Any:
        return true;
    case State::NotLabelled:
        return !image.labelled;
    case State::WithSuggestions:
        return !image.suggestions.empty();
    case State::NotReviewed:
        return image.labelled && !image.reviewed;
    case State::Reviewed:
        return image.reviewed;
    case State::Empty:
        return image.labelled && image.annotations.empty();
    case State::Unfinished:
        return image.isUnfinished();
    }
    return false;
}

/// Images are listed by rising rank.
double rankOf(Order order, const Image& image)
{
    const auto boxes = static_cast<double>(image.annotations.size());
    switch (order) {
    case Order::MostBoxes:
        return -boxes;
    case Order::FewestBoxes:
        return boxes;
    case Order::Class:
        return boxes > 0 ? static_cast<double>(
                               std::ranges::min_element(image.annotations, {}, &Annotation::classId)
                                   ->classId)
                         : 0;
    case Order::Split:
        return static_cast<int>(image.split);
    case Order::State:
        return (image.labelled ? 1 : 0) + (image.reviewed ? 1 : 0);
    case Order::MostUncertain:
        return -uncertaintyOf(image);
    default:
        return 0;
    }
}

} // namespace

std::vector<ImageId> ImageFilter::select(const Dataset& dataset) const
{
    std::vector<std::tuple<double, std::string, ImageId>> ranked;
    for (const Image& image : dataset.images) {
        if (isIn(state, image) && split.value_or(image.split) == image.split &&
            image.annotations.size() >= leastBoxes && image.annotations.size() <= mostBoxes &&
            (!classId ||
             std::ranges::count(image.annotations, *classId, &Annotation::classId) > 0) &&
            (name.isEmpty() || nameOf(image).contains(name, Qt::CaseInsensitive)))
            ranked.emplace_back(rankOf(order, image),
                                order == Order::Name ? naturalSortKey(toUtf8(image.file.filename()))
                                                     : std::string(),
                                image.id);
    }
    if (order != Order::Added)
        std::ranges::sort(ranked);
    std::vector<ImageId> ids(ranked.size());
    std::ranges::transform(ranked, ids.begin(),
                           [](const auto& entry) { return std::get<ImageId>(entry); });
    return ids;
}

} // namespace headroom::ui
