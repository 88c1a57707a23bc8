#include "engine/formats/readers/label_studio_regions.h"

#include "engine/formats/drawn_shapes.h"

namespace headroom {
namespace {

/// Reads a list of bytes, the highest bit first.
class BitReader {
public:
    explicit BitReader(const Json& bytes) : m_bytes(bytes) {}

    std::int64_t take(std::int64_t bits)
    {
        std::int64_t value = 0;
        for (; bits > 0; --bits, ++m_position)
            value = 2 * value +
                    ((m_bytes.at(m_position / 8).get<unsigned>() >> (7 - m_position % 8)) & 1U);
        return value;
    }

private:
    const Json& m_bytes;
    std::size_t m_position = 0;
};

/// A brush stroke is an RGBA picture as packed runs of bytes, of which the alpha counts.
Mask brushMaskOf(const Json& packed, std::optional<Size> size)
{
    if (const std::string fault = faultOfMaskSize(size); !fault.empty())
        throw badInput(fault);
    BitReader bits(packed);
    const std::int64_t length = bits.take(32);
    if (length != 4 * size->pixels())
        throw badInput("its run lengths do not add up to its size");
    const std::int64_t valueBits = bits.take(5) + 1;
    std::array<std::int64_t, 4> lengthBits{};
    std::ranges::generate(lengthBits, [&bits] { return bits.take(4) + 1; });

    RunLengthsBuilder rows(*size);
    for (std::int64_t at = 0; at < length;) {
        const bool repeats = bits.take(1) != 0;
        const std::int64_t end = std::min(
            at + 1 + bits.take(lengthBits.at(static_cast<std::size_t>(bits.take(2)))), length);
        while (at < end) {
            const std::int64_t next = repeats ? end : at + 1;
            if (bits.take(valueBits) > 0 && next / 4 > at / 4)
                rows.add(at / 4, next / 4 - at / 4);
            at = next;
        }
    }
    return maskOfRows(*size, rows.finish().counts);
}

/// A rotation is in pixels, which `size` gives the shape of.
void readRegionShape(const Json& value, std::optional<Size> size, DrawnShape& drawn)
{
    const Size frame = size && size->width > 0 && size->height > 0 ? *size : Size{1, 1};
    const Transform toPixels{{frame.width / 100.0, frame.height / 100.0}};
    const Point pivot = toPixels(pointOf(value));
    const double degrees = value.contains("rotation") ? numberOf(value["rotation"]) : 0;
    Shape shape;
    if (value.contains("rle")) {
        shape = maskShape(brushMaskOf(value["rle"], size));
    } else if (value.contains("points") || value.contains("vertices")) {
        shape = outlineShape(
            toPixels(pointsOf(value[value.contains("points") ? "points" : "vertices"])));
    } else if (value.contains("radiusX")) {
        shape = ellipseShape(pivot, toPixels(pointOf(value, "radiusX", "radiusY")), degrees);
    } else if (value.contains("height")) {
        const auto [width, height] = toPixels(pointOf(value, "width", "height"));
        const Box box = boxInOrder({pivot.x, pivot.y, width, height}, "xywh");
        drawn.object.isOriented = degrees != 0;
        shape = degrees == 0 ? Shape(box)
                             : outlineShape(Transform::rotation(degrees, pivot)(box.corners()));
    } else {
        shape = keypointShape({{pivot, 2}});
    }
    drawn.object.annotation.shape = shape.transformed(Transform::resizing(frame, {1, 1}));
}

bool hasLabels(const Json& value)
{
    const auto items = value.items();
    return std::any_of(items.begin(), items.end(),
                       [](const auto& item) { return item.key().ends_with("labels"); });
}

/// One region may be several results: its shape, and what other controls say about it.
struct Region {
    std::string id;
    std::string parent;
    std::optional<DrawnShape> drawn;
    std::string label;
    /// The answers of the other controls, by their names. With no label, one of them is the class.
    std::vector<std::pair<std::string, std::string>> choices;
    Attributes attributes;

    void take(const Json& result, const Json& value)
    {
        const std::string control = textOf(member(result, "from_name"));
        for (auto item = value.begin(); item != value.end(); ++item) {
            if (!item->is_array() || item->empty())
                continue;
            std::vector<std::string> answers;
            for (const Json& answer : item.key().ends_with("labels") || item.key() == "choices" ||
                                              item.key() == "taxonomy" || item.key() == "text"
                                          ? *item
                                          : Json())
                answers.push_back(
                    textOf(answer.is_array() && !answer.empty() ? answer.back() : answer));
            if (item.key().ends_with("labels") && label.empty())
                label = answers.front();
            else if (item.key() == "text")
                attributes[control.empty() ? "text" : control] = join(answers, "\n");
            else if (!answers.empty())
                choices.emplace_back(control.empty() ? item.key() : control, join(answers, ", "));
        }
        for (const char* key : {"number", "rating"}) {
            if (value.contains(key))
                attributes[control.empty() ? key : control] = numberOf(value[key]);
        }
    }

    DrawnShape finish()
    {
        if (label.empty() && !choices.empty()) {
            const auto best = std::ranges::min_element(choices, {}, [](const auto& choice) {
                return std::tuple(isYesOrNo(choice.second), rankAsClassAttribute(choice.first),
                                  choice.first);
            });
            label = best->second;
            choices.erase(best);
        }
        attributes.insert(choices.begin(), choices.end());
        std::erase_if(attributes, [](const auto& attribute) {
            return std::holds_alternative<double>(attribute.second) &&
                   !std::isfinite(std::get<double>(attribute.second));
        });
        drawn->object.className = label;
        drawn->object.annotation.attributes = std::move(attributes);
        drawn->group =
            drawn->kind() == DrawnShape::Kind::Keypoints && !parent.empty() ? parent : id;
        return std::move(*drawn);
    }
};

} // namespace

void readLabelStudioRegions(const Json& regions, ParsedImage& image)
{
    std::vector<Region> all;
    std::map<std::string, std::size_t> places;
    forEachObject(regions, image, [&](const Json& result) {
        const Json& value = result.contains("value") ? result["value"] : result;
        if (value.contains("sequence"))
            image.leaveOut("a track through a video");
        if (!value.contains("x") && !value.contains("points") && !value.contains("vertices") &&
            !value.contains("rle"))
            return;
        // Each result repeats its region's numbers, and those of the minimal export have no id.
        std::string key = textOf(member(result, "id"));
        for (const char* part : {"x", "y", "width", "height", "rotation", "points", "rle"})
            key += ' ' + textOf(member(value, part));
        const auto [place, isNew] = places.emplace(key, all.size());
        if (!isNew && !result.contains("id") && !all[place->second].label.empty() &&
            hasLabels(value))
            place->second = all.size();
        if (place->second == all.size())
            all.push_back({textOf(member(result, "id")), textOf(member(result, "parentID"))});
        Region& region = all[place->second];
        region.take(result, value);
        if (region.drawn)
            return;
        DrawnShape drawn{.toolsName = "point"};
        image.size = sizeIn(result, "original_width", "original_height");
        readRegionShape(value, image.size, drawn);
        region.drawn = std::move(drawn);
    });
    std::vector<DrawnShape> shapes;
    for (Region& region : all) {
        if (region.drawn)
            shapes.push_back(region.finish());
    }
    addShapes(std::move(shapes), image);
}

} // namespace headroom
