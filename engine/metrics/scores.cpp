#include "engine/metrics/scores.h"

#include "engine/text/phrases.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

namespace headroom {

std::string Metric::title() const
{
    static const std::map<std::string, std::string> spelled{{"miou", "mIoU"},
                                                            {"iou", "IoU"},
                                                            {"pixel_accuracy", "Pixel accuracy"},
                                                            {"boundary_f", "Boundary F"}};
    if (spelled.contains(name))
        return spelled.at(name);
    std::string text = name;
    std::ranges::transform(text, text.begin(), [](unsigned char letter) {
        return static_cast<char>(std::toupper(letter));
    });
    return text;
}

double Metrics::valueOf(std::string_view name) const
{
    const auto found = std::ranges::find(*this, name, &Metric::name);
    return found == end() ? notMeasured : found->value;
}

std::string Metrics::describe() const
{
    std::vector<std::string> pieces;
    for (const Metric& metric : *this)
        pieces.push_back(std::format("{} {:.3f}", metric.title(), metric.value));
    return join(pieces, ", ");
}

std::size_t Scores::objects() const
{
    return std::transform_reduce(classes.begin(), classes.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&ClassScores::objects));
}

std::pair<double, double> Scores::primaryRange() const
{
    if (primary() == notMeasured)
        return {notMeasured, notMeasured};
    // The boxes of one image are not independent of each other.
    const double pull = 1.96 * 1.96 / std::sqrt(static_cast<double>(images * objects()));
    const double centre = (primary() + pull / 2) / (1 + pull);
    const double reach = std::sqrt(pull * (primary() * (1 - primary()) + pull / 4)) / (1 + pull);
    return {std::max(centre - reach, 0.0), std::min(centre + reach, 1.0)};
}

std::string Scores::describeObjects() const
{
    return areOfPixels ? counted(objects(), "region") : counted(objects(), "box", "boxes");
}

std::string Scores::describeRoughness() const
{
    if (!areRough() || primary() == notMeasured)
        return {};
    const auto [low, high] = primaryRange();
    return std::format("These scores are rough: they are based on only {} with {}, so on other "
                       "images the {} could be anywhere from {:.2f} to {:.2f}.",
                       counted(images, "image"), describeObjects(), metrics.front().title(), low,
                       high);
}

} // namespace headroom
