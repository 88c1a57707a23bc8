#include "engine/planning/object_sizes.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace headroom {
namespace {

/// Below this an object covers only a few cells of a dense model.
constexpr double crampedSide = 16;
constexpr double comfortableSide = 24;
/// Above this, more pixels tell little more about an object.
constexpr double ampleSide = 96;
constexpr int leastProposedSize = 384;
constexpr int mostProposedSize = 1280;

std::vector<double> objectSides(const Dataset& dataset, InputView view)
{
    std::vector<double> sides;
    for (const Image* image : dataset.labelledImages(Split::Train)) {
        for (const Annotation& object : image->annotations) {
            if (!object.shape.isStuff())
                sides.push_back(std::sqrt(object.shape.box.area()) * view.scaleFor(image->size));
        }
    }
    return sides;
}

double quantileOf(std::vector<double> values, double share)
{
    const auto place =
        values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
    std::ranges::nth_element(values, place);
    return *place;
}

double usualImageSide(const Dataset& dataset)
{
    std::vector<double> sides;
    for (const Image* image : dataset.labelledImages(Split::Train))
        sides.push_back(image->size.longestSide());
    return quantileOf(sides, 0.5);
}

int paddedSide(double side, InputView view)
{
    return view.padded({static_cast<int>(side), 1}).width;
}

/// `small` is the side that a fifth of the objects are under.
std::optional<ViewProposal> proposeMoreDetail(double small, double imageSide, InputView view)
{
    const int size = paddedSide(std::min(view.size * comfortableSide / small, imageSide), view);
    if (size < view.size * 5 / 4)
        return std::nullopt;
    const auto reason = [&](const std::string& then, double side) {
        return std::format(
            "At {} px, a fifth of the objects are under {:.0f} px; {}, that would be {:.0f} px.",
            view.size, small, then, small * side / view.size);
    };
    if (size > mostProposedSize)
        return ViewProposal{{{"tile", std::to_string(usualTile)}}, reason("on tiles", imageSide)};
    return ViewProposal{{{"size", std::to_string(size)}},
                        reason(std::format("at {} px", size), size)};
}

std::optional<ViewProposal> proposeLessDetail(double small, InputView view)
{
    const int size = std::max(paddedSide(view.size * ampleSide / small, view), leastProposedSize);
    if (size > view.size * 4 / 5)
        return std::nullopt;
    return ViewProposal{{{"size", std::to_string(size)}},
                        std::format("The objects are large: at {} px, which trains faster, four in "
                                    "five would still be over {:.0f} px.",
                                    size, std::floor(small * size / view.size))};
}

} // namespace

double shareOfBoxesBelow(double side, const Dataset& dataset, InputView view)
{
    const std::vector<double> sides = objectSides(dataset, view);
    const auto below = std::ranges::count_if(sides, [side](double own) { return own < side; });
    return static_cast<double>(below) / std::max(static_cast<double>(sides.size()), 1.0);
}

bool wantsFineLevel(const Dataset& dataset, const Settings& settings)
{
    if (!settings.entry().offersFineLevel || settings.fineLevel == "off")
        return false;
    return settings.fineLevel == "on" ||
           shareOfBoxesBelow(tinySide, dataset, settings.view()) >= 0.5;
}

std::optional<ViewProposal> proposeView(const Dataset& dataset, const Settings& settings)
{
    const InputView view = settings.view();
    const std::vector<double> sides = objectSides(dataset, view);
    if (sides.empty())
        return std::nullopt;
    const double small = quantileOf(sides, 0.2);
    if (view.isTiled()) {
        if (small < view.side() / 2.0)
            return std::nullopt;
        return ViewProposal{
            {{"tile", "off"}},
            "Most objects are over half as large as a tile, so tiles would cut them apart."};
    }
    return small < crampedSide ? proposeMoreDetail(small, usualImageSide(dataset), view)
                               : proposeLessDetail(small, view);
}

} // namespace headroom
