#include "engine/formats/stated_values.h"

#include "engine/imaging/image_file.h"
#include "engine/imaging/mask_pixels.h"

#include <opencv2/core.hpp>

#include <numbers>

namespace headroom {
namespace {

Box extentOrNan(const std::vector<Polygon>& polygons)
{
    const auto isUnsound = [](const Polygon& polygon) {
        return polygon.empty() || std::ranges::any_of(polygon, [](Point point) {
                   return std::isnan(point.x + point.y);
               });
    };
    return polygons.empty() || std::ranges::any_of(polygons, isUnsound) ? Box{std::nan("")}
                                                                        : extentOf(polygons);
}

/// NaN for a text that is no number.
double numberIn(const Attributes::mapped_type& value)
{
    if (const auto* text = std::get_if<std::string>(&value))
        return meansYes(*text) ? 1 : numberOrNan(*text);
    return std::holds_alternative<bool>(value) ? static_cast<double>(std::get<bool>(value))
                                               : std::get<double>(value);
}

} // namespace

std::optional<Size> statedSize(double width, double height)
{
    if (std::abs(width) < 1e9 && std::abs(height) < 1e9)
        return Size{static_cast<int>(width), static_cast<int>(height)};
    return std::nullopt;
}

std::string faultOfMaskSize(std::optional<Size> size)
{
    constexpr int longestSide = 100'000;
    if (size && (size->width <= 0 || size->height <= 0))
        return "it has no size";
    if (!size || size->pixels() > mostImagePixels || size->longestSide() > longestSide)
        return std::format(
            "its size is missing or over the limit of {} megapixels and {} pixels a side",
            mostImagePixels / 1'000'000, longestSide);
    return {};
}

Box boxAround(Point centre, double width, double height)
{
    return Box::spanning({centre.x - width / 2, centre.y - height / 2},
                         {centre.x + width / 2, centre.y + height / 2});
}

Box boxInOrder(const Box& numbers, std::string_view order)
{
    const Point first{numbers.x, numbers.y};
    if (order == "cxcywh")
        return boxAround(first, numbers.width, numbers.height);
    if (order == "xyxy")
        return Box::spanning(first, {numbers.width, numbers.height});
    return numbers.width < 0 || numbers.height < 0
               ? Box::spanning(first, {numbers.right(), numbers.bottom()})
               : numbers;
}

Shape outlineShape(Polygon outline)
{
    if (outline.size() < 3)
        return extentOrNan({outline});
    return maskShape(Mask(std::vector<Polygon>{std::move(outline)}));
}

Shape ellipseShape(Point centre, Point radii, double degrees)
{
    constexpr int vertices = 48;
    const Transform place =
        Transform{radii}.then(Transform::rotation(degrees, {})).then({.shift = centre});
    Polygon outline;
    for (int index = 0; index < vertices; ++index) {
        const double angle = 2 * std::numbers::pi * index / vertices;
        outline.push_back(place(Point{std::cos(angle), std::sin(angle)}));
    }
    return {boxAround(centre, 2 * std::hypot(place.scale.x, place.shear.x),
                      2 * std::hypot(place.scale.y, place.shear.y)),
            {Mask(std::vector<Polygon>{outline})}};
}

Shape rotatedShape(const RotatedBox& rotated)
{
    const RotatedBox sound{rotated.centre, std::abs(rotated.width), std::abs(rotated.height),
                           rotated.degrees};
    return {sound.area() == 0 ? boxAround(sound.centre, 0, 0) : extentOrNan({sound.corners()}),
            {.rotated = sound}};
}

Shape maskShape(Mask mask)
{
    const Box box = mask.bitmap() ? mask.extent() : extentOrNan(mask.polygons());
    return {box, {std::move(mask)}};
}

Shape keypointShape(std::vector<Keypoint> keypoints)
{
    Polygon labelled;
    for (const auto& [position, visibility, score] : keypoints) {
        if (visibility > 0)
            labelled.push_back(position);
    }
    return {extentOrNan({labelled}), {.keypoints = std::move(keypoints)}};
}

Mask maskOfRows(Size size, std::vector<std::int64_t> counts, Point origin)
{
    // The rows of a bitmap are the columns of its transpose.
    return Mask({{size.height, size.width}, std::move(counts)}, {{0, 0}, origin, {1, 1}});
}

Mask maskOfPicture(std::string bytes, Point origin)
{
    const Samples samples = decodeSamples(std::move(bytes), {});
    cv::Mat channel;
    cv::extractChannel(samples.values, channel, samples.values.channels() - 1);
    if (samples.values.channels() == 4 && cv::countNonZero(channel) == channel.rows * channel.cols)
        cv::extractChannel(samples.values, channel, 1);
    return Mask(runLengthsOf(channel != 0), {.shift = origin});
}

int visibilityOf(double stated)
{
    return (stated > 0 ? 1 : 0) + (stated > 1 ? 1 : 0);
}

Attributes::mapped_type attributeOfText(const std::string& text)
{
    if (const std::string word = caseFolded(text); word == "true" || word == "false")
        return word == "true";
    const std::optional<double> number = parseNumber(text);
    if (number && std::isfinite(*number) &&
        (text == std::format("{}", *number) || text == std::format("{:.1f}", *number)))
        return *number;
    return text;
}

void promoteAttributes(Annotation& annotation)
{
    std::erase_if(annotation.attributes, [&annotation](const auto& attribute) {
        const auto& [name, value] = attribute;
        const double number = numberIn(value);
        if (name == "track_id" && number == std::floor(number) && std::abs(number) < 0x1p53)
            annotation.trackId = static_cast<std::int64_t>(number);
        else if (name == "crowd" || name == "is_crowd" || name == "iscrowd")
            annotation.crowd = annotation.crowd || number == 1;
        else if (name == "difficult")
            annotation.difficult = annotation.difficult || number == 1;
        else
            return false;
        return true;
    });
}

void promoteRotation(Annotation& annotation)
{
    const auto found = annotation.attributes.find("rotation");
    const double degrees =
        found == annotation.attributes.end() ? std::nan("") : numberIn(found->second);
    // A mask is already where the object is, unless it only repeats the upright box.
    const Mask& mask = annotation.shape.mask();
    const bool repeatsBox =
        mask.polygons().size() == 1 &&
        RotatedBox::turning(annotation.shape.box, 0).hasCorners(mask.polygons().front(), 0.5);
    if (!std::isfinite(degrees) || (degrees != 0 && !mask.empty() && !repeatsBox))
        return;
    annotation.attributes.erase(found);
    if (degrees == 0 || annotation.shape.rotated())
        return;
    const Shape turned = rotatedShape(RotatedBox::turning(annotation.shape.box, degrees));
    annotation.shape = {turned.box, {{}, annotation.shape.keypoints(), turned.rotated()}};
}

std::ptrdiff_t rankAsClassAttribute(std::string_view name)
{
    static const std::vector<std::string> usual = split(
        "class classes label labels category type kind object objects species name names", " ");
    return std::ranges::find(usual, caseFolded(name)) - usual.begin();
}

bool isYesOrNo(std::string_view answer)
{
    static const std::vector<std::string> answers = split("yes no true false unknown none", " ");
    return std::ranges::count(answers, caseFolded(trimmed(answer))) > 0;
}

bool looksLikeAnObject(std::string_view line)
{
    return std::ranges::count_if(split(line, " \t,;"), [](const std::string& word) {
               return parseNumber(word).has_value();
           }) >= 2;
}

bool startsWithAny(const Path& file, std::initializer_list<std::string_view> starts)
{
    return std::ranges::any_of(
        starts, [name = caseFolded(toUtf8(file.filename()))](std::string_view start) {
            return name.starts_with(start);
        });
}

} // namespace headroom
